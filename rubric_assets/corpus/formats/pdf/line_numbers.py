"""The numbers in the margins of a review copy."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rubric_assets.corpus.formats.pdf.lines import Line, Piece

_STEPS = (1, 2, 5, 10)
_LEAST_IN_A_RULER = 25
_PROSE = 30
"""Letters in a line of running text."""

_Found = tuple[int, Piece]


def without_line_numbers(lines: Sequence[Line]) -> list[Line]:
    """They count up evenly, one under the other, where the paper's text does not reach."""
    kept = list(lines)
    for column in _columns(lines):
        if _counts_up(column) and _is_in_margin(column, lines):
            for index, piece in column:
                kept[index] = kept[index].without(piece)
    return [line for line in kept if line.text]


def _is_number(piece: Piece) -> bool:
    return piece.text.isdecimal() and len(piece.text) < 6


def _columns(lines: Sequence[Line]) -> list[list[_Found]]:
    """Whole numbers that begin or end a line, grouped where they overlap from side to side."""
    found = [
        (index, piece)
        for index, line in enumerate(lines)
        for piece in {pick(line.pieces, key=lambda piece: piece.x) for pick in (min, max)}
        if line.upright and _is_number(piece)
    ]
    prose = [line for line in lines if line.upright and _is_prose(line)]
    starts, ends = (sorted(_extent(line)[side] for line in prose) for side in (0, 1))
    columns: list[list[_Found]] = []
    edge = float("-inf")
    for index, piece in sorted(found, key=lambda each: each[1].x):
        middle = (piece.x + piece.right) / 2
        # A title or a wide caption may cross the margin between two columns.
        if bisect_left(starts, middle) - bisect_left(ends, middle) > 0.15 * len(prose):
            continue
        if piece.x > edge:
            columns.append([])
        columns[-1].append((index, piece))
        edge = max(edge, piece.right)
    return [sorted(column, key=lambda each: each[0]) for column in columns]


def _is_prose(line: Line) -> bool:
    return sum(map(str.isalpha, line.text)) >= _PROSE


def _extent(line: Line) -> tuple[float, float]:
    pieces = [piece for piece in line.pieces if not _is_number(piece)]
    return min(piece.x for piece in pieces), max(piece.right for piece in pieces)


def _counts_up(column: list[_Found]) -> bool:
    steps = Counter(int(b.text) - int(a.text) for (_, a), (_, b) in pairwise(column))
    return max(steps[step] for step in _STEPS) >= max(1, 0.6 * (len(column) - 1))


def _is_in_margin(column: list[_Found], lines: Sequence[Line]) -> bool:
    """Beside running text, and not the first column of a table or the numbers of headings."""
    by_page: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        if _is_prose(line):
            by_page[line.page].append(line)
    beside = sum(
        any(abs(line.y - piece.y) < 0.7 * line.size for line in by_page[lines[index].page])
        for index, piece in column
    )
    alone = Counter(lines[index].page for index, _ in column if len(lines[index].pieces) == 1)
    return beside >= 0.5 * len(column) or max(alone.values(), default=0) >= _LEAST_IN_A_RULER
