"""Plain text, where only its number or its name shows that a line is a heading."""

import re

from rubric_assets.corpus.formats.headings import NUMBERED, USUAL
from rubric_assets.corpus.formats.outline import Block, Heading, Outline


def read_plain(source: str) -> Outline:
    blocks: list[Block] = [
        Heading(p) if USUAL.fullmatch(p) or (len(p) < 80 and NUMBERED.fullmatch(p)) else p
        for p in re.split(r"\n\s*\n", source.strip())
    ]
    return Outline(source.strip().partition("\n")[0], blocks)
