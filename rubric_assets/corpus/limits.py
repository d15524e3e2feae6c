"""How much of a paper or a candidate is read. The docs state each of these."""

PAPER_MB = 200
"""A PDF, or a download."""
PAPER_TEXT_MB = 20
"""Markdown, HTML, text, or LaTeX with all that it inputs."""
PDF_PAGES = 1000

FILES = 200_000
FOLDER_DEPTH = 64
UNPACKED_MB = 1024
UNPACKED_RATIO = 50
"""An archive may unpack to `UNPACKED_MB`, or to this many times its size if that is more."""

FILE_TEXT_MB = 2
"""Of a longer text file, the start and the end are kept."""
NOTEBOOK_MB = 200
REPOSITORY_TEXT_MB = 1024
