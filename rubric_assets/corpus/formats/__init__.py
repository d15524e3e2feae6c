"""One reader for each file format of papers. Each gives an `Outline`."""
