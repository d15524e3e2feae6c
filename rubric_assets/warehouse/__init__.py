"""Stored results, and the DuckDB database published from them."""
