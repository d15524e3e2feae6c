"""PDF, read from where each glyph stands."""
