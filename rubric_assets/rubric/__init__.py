"""Criteria, trees, scoring and file formats."""
