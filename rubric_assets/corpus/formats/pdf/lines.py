"""The lines of a page, with the type that they are set in."""

from collections import Counter
from dataclasses import dataclass, replace

from rubric_assets.corpus.formats.pdf.formulas import flattened, written
from rubric_assets.corpus.formats.pdf.pages import BREAK, Glyph, Page

_GAP = 0.42
"""In ems. More than an unstretched space, and less than the gap between tight columns."""
_FIXED_WIDTH_GAP = 0.8


@dataclass(frozen=True)
class Piece:
    """Part of a line between wide gaps: a cell, a margin's number, or words of justified text."""

    text: str
    x: float
    right: float
    y: float


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    x: float
    y: float
    right: float
    size: float
    """Of the largest type that a fair part of it is set in: small capitals have two sizes."""
    bold: float
    """The share of its letters."""
    italic: float
    upright: bool
    pieces: tuple[Piece, ...]
    is_row: bool = False
    """Whether it is the row of a table, written between bars."""

    def without(self, piece: Piece) -> "Line":
        rest = tuple(each for each in self.pieces if each is not piece)
        text = " ".join(each.text for each in rest)
        if not rest:
            return replace(self, text=text, pieces=rest)
        return replace(self, text=text, pieces=rest, x=rest[0].x, right=rest[-1].right)


def page_lines(page: Page, number: int) -> list[Line]:
    rows: list[list[Glyph]] = []
    anchor = None
    for glyph in flattened(page):
        if not anchor or _starts_line(anchor, rows[-1][-1], glyph):
            rows.append([])
        if not rows[-1] or not anchor or glyph.type.size >= anchor.type.size:
            anchor = glyph
        rows[-1].append(glyph)
    return [line for row in rows if (line := _line(row, number)).text]


def _starts_line(anchor: Glyph, last: Glyph, glyph: Glyph) -> bool:
    if not (anchor.type.upright and glyph.type.upright):
        return anchor.type.upright != glyph.type.upright
    size = max(anchor.type.size, glyph.type.size)
    drop = abs(glyph.y - anchor.y)
    returns = drop > 0.4 * size and last.x - glyph.x > 6 * size
    return last.text == BREAK or drop > 0.7 * size or returns


def _pieces(glyphs: list[Glyph]) -> list[Piece]:
    parts = [[glyphs[0]]]
    edge, size = glyphs[0].right, glyphs[0].type.size
    for glyph in glyphs[1:]:
        size = max(size, glyph.type.size)
        fixed = glyph.type.fixed_width or parts[-1][-1].type.fixed_width
        gap = glyph.x - edge > (_FIXED_WIDTH_GAP if fixed else _GAP) * size
        if glyph.type.upright and (gap or glyph.right < parts[-1][0].x):
            parts.append([])
            edge, size = glyph.right, glyph.type.size
        parts[-1].append(glyph)
        edge = max(edge, glyph.right)
    return [
        Piece(text, part[0].x, max(glyph.right for glyph in part), _largest(part).y)
        for part in parts
        if (text := " ".join(written(part).split()))
    ]


def _largest(glyphs: list[Glyph]) -> Glyph:
    return max(glyphs, key=lambda glyph: glyph.type.size)


def _line(glyphs: list[Glyph], page: int) -> Line:
    letters = [g for g in glyphs if g.text.isalnum() and not g.type.formula] or glyphs
    sizes = Counter(glyph.type.size for glyph in letters)
    size = max(sizes, key=lambda each: (sizes[each] >= len(letters) / 20, each))
    pieces = _pieces(glyphs)
    return Line(
        text=" ".join(piece.text for piece in pieces),
        page=page,
        x=glyphs[0].x,
        y=next(glyph.y for glyph in letters if glyph.type.size == size),
        right=glyphs[-1].x,
        size=size,
        bold=sum(glyph.type.bold for glyph in letters) / len(letters),
        italic=sum(glyph.type.italic for glyph in letters) / len(letters),
        upright=glyphs[0].type.upright,
        pieces=tuple(pieces),
    )
