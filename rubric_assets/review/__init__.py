"""People's corrections of rubrics and verdicts."""
