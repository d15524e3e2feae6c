"""Rating a rubric that has no reference: mutation testing and lint."""
