"""The settings that write a rubric."""
