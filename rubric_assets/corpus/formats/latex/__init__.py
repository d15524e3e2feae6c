"""LaTeX source, read as the typeset paper shows it."""
