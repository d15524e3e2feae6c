"""Plain text, where only its number, its name or an underline shows that a line is a heading."""

import re
from collections.abc import Sequence
from itertools import groupby

from rubric_assets.corpus.formats.headings import BACK_AND_FRONT, CAPTION, USUAL
from rubric_assets.corpus.formats.numbering import could_be_numbered, in_sequence
from rubric_assets.corpus.formats.outline import Block, Heading, Outline

_UNDERLINE = re.compile(r"={3,}|-{3,}|~{3,}")
_LONE_NUMBER = re.compile(r"(?m)^[ \t]*(\d{1,2}(?:\.\d{1,2}){0,2}\.?)\n\n(?=[A-Z][^\n.]{2,60}\n)")
_LIST_OR_REFERENCE = re.compile(r"[,;]$|\b(?:19|20)\d\d\b|et al\.|, [A-Z]\.|\w\. \w.*\w\. ")


def read_plain(source: str) -> Outline:
    # pdftotext puts a section's number on a line of its own.
    raw = _LONE_NUMBER.sub(r"\1 ", source.replace("\f", "\n")).strip().split("\n")
    lines = [" ".join(line.split()) for line in raw]
    headings = _headings(lines)
    blocks: list[Block] = []
    for is_text, group in groupby(
        range(len(lines)), lambda i: bool(lines[i]) and i not in headings
    ):
        if is_text:
            text = "\n".join(raw[i].rstrip() for i in group if not _UNDERLINE.fullmatch(lines[i]))
            blocks.append(text)
        else:
            blocks += [Heading(lines[i]) for i in group if lines[i]]
    title = "" if USUAL.fullmatch(lines[0]) or len(lines[0]) > 300 else lines[0]
    return Outline(re.sub(r"(?i)^title: *", "", title), blocks)


def _headings(lines: Sequence[str]) -> set[int]:
    weights = {
        index: _weight(lines, index)
        for index, line in enumerate(lines)
        if index and could_be_numbered(line) and not _LIST_OR_REFERENCE.search(line)
    }
    numbered = in_sequence(lines, {i: weight for i, weight in weights.items() if weight > 0})
    names = BACK_AND_FRONT if len(numbered) > 2 else USUAL
    return numbered | {
        index
        for index, line in enumerate(lines)
        if (names.fullmatch(line) and not line[0].islower() and line[-1] != ".")
        or _is_underlined(lines, index)
    }


def _weight(lines: Sequence[str], index: int) -> float:
    line, after = lines[index], "".join(lines[index + 1 : index + 2])
    set_apart = (not lines[index - 1]) + (not after)
    prose = after[:1].islower() + line.endswith((".", ":")) + (len(line) > 90)
    # `A` also opens sentences, so with no full stop it has to stand alone.
    article = line.startswith(("A ", "I ")) and set_apart < 2
    return 1 + 0.3 * set_apart - 0.7 * prose - 0.5 * article + bool(USUAL.fullmatch(line))


def _is_underlined(lines: Sequence[str], index: int) -> bool:
    line, after = lines[index], "".join(lines[index + 1 : index + 2])
    alone = index == 0 or not lines[index - 1]
    fits = bool(line) and abs(len(line) - len(after)) <= 3 and not CAPTION.match(line)
    return alone and fits and bool(_UNDERLINE.fullmatch(after))
