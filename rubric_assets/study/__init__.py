"""A spec expanded into stages of cells, each computed once."""
