"""Lines that stand in columns, rewritten as rows between bars with their empty cells."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rubric_assets.corpus.formats.headings import CAPTION
from rubric_assets.corpus.formats.outline import is_numeric
from rubric_assets.corpus.formats.pdf.layout import Body
from rubric_assets.corpus.formats.pdf.lines import Line, Piece
from rubric_assets.corpus.formats.pdf.pages import Rule

# What opens an item, a reference or a heading, with a gap after it.
_LABEL = re.compile(r"[•◦▪–∗-]|\[\d+\]|\(?[a-z\d]{1,3}\)|(?:\d+|[A-Z])(?:\.\d+)*\.?")
_STEP = re.compile(r"\d+:")
_EQUATION_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d+(?:\.\d+)?[a-z]?\)")
_WORD = re.compile(r"[^\W\d_]{2}")
_MOST_LINES = 400


def with_tables(lines: Sequence[Line], rules: Sequence[Rule], body: Body) -> list[Line]:
    """The lines of one page."""
    result: list[Line] = []
    rules = _joined(rules)
    for block in _blocks(lines, rules, body):
        result += _table(block, rules) or block
    return result


def _joined(rules: Sequence[Rule]) -> list[Rule]:
    """Browsers and word processors draw a table's rule cell by cell."""
    joined: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.y), rule.x)):
        if joined and round(joined[-1].y) == round(rule.y) and rule.x < joined[-1].right + 1.5:
            joined[-1] = replace(joined[-1], right=max(joined[-1].right, rule.right))
        else:
            joined.append(rule)
    return joined


def _is_split(line: Line, ruled: bool) -> bool:
    """Whether its gaps part cells. Those of justified text are narrow and alike."""
    if len(line.pieces) < 2 or not line.upright or CAPTION.match(line.text):
        return False
    if _EQUATION_NUMBER.fullmatch(line.pieces[-1].text) and not is_numeric(line.text):
        return False
    first, second, *rest = line.pieces
    if _STEP.fullmatch(first.text):
        return False
    if _LABEL.fullmatch(first.text) and _WORD.search(second.text) and not (rest and ruled):
        return ruled and first.text.isalnum()
    gaps = sorted((b.x - a.right) / max(line.size, 0.1) for a, b in pairwise(line.pieces))
    words = line.text.split()
    prose = len(words) >= 5 and sum(word.islower() for word in words) > len(words) / 2
    if prose and not is_numeric(line.text):
        return gaps[-1] > 1.5 or (ruled and gaps[-1] > 0.8)
    return gaps[-1] > 0.8 or ruled or is_numeric(line.text)


def _frame(line: Line, rules: Sequence[Rule]) -> tuple[Rule, Rule] | None:
    """The nearest two rules of one width that it lies between."""
    across = [rule for rule in rules if rule.x - 3 < line.x and line.right < rule.right + 3]
    above = sorted((rule for rule in across if rule.y > line.y), key=lambda rule: rule.y)
    below = sorted((rule for rule in across if rule.y < line.y), key=lambda rule: -rule.y)
    pairs = ((top, bottom) for top in above[:3] for bottom in below[:3])
    return next((p for p in pairs if abs(p[0].x - p[1].x) + abs(p[0].right - p[1].right) < 4), None)


def _blocks(lines: Sequence[Line], rules: Sequence[Rule], body: Body) -> Iterator[list[Line]]:
    """All lines in order, with each run that may be a table as one block."""
    frames = [_frame(line, rules) for line in lines]
    split = [_is_split(line, bool(frame)) for line, frame in zip(lines, frames, strict=True)]
    # Between two rules with rows, all is table. Between two tables there is a caption.
    filled = {frame for frame, is_split in zip(frames, split, strict=True) if is_split}
    for line, frame in zip(lines, frames, strict=True):
        caption = CAPTION.match(line.text)
        if not frame or (caption and line.text[caption.end() :][:1] in (":", ".", "")):
            filled.discard(frame)
    inside = [is_split or frame in filled for frame, is_split in zip(frames, split, strict=True)]
    start = 0
    while start < len(lines):
        end = start + 1
        for at in range(start + 1, min(len(lines), start + _MOST_LINES) if inside[start] else 0):
            line, before = lines[at], lines[at - 1]
            short = line.right - line.x < 0.6 * body.width and not CAPTION.match(line.text)
            framed = frames[at] and frames[at - 1]
            near = abs(line.y - before.y) < (12 if framed else 2.2) * line.size
            if not (near or not line.upright or not before.upright) or not (inside[at] or short):
                break
            if inside[at]:
                end = at + 1
            elif at - end >= 3 or bool(frames[at]) != bool(frames[start]):
                break
        yield list(lines[start:end])
        start = end


def _table(block: list[Line], rules: Sequence[Rule]) -> list[Line]:
    block = _unjustified(block)
    split = [line for line in block if len(line.pieces) > 1 and line.upright]
    if len(block) < 2 or not split:
        return []
    borders = _borders(block)
    rows = _rows(block, borders)
    full = [row for row in rows if sum(map(bool, row)) > 1]
    ruled = any(_frame(line, rules) for line in split)
    numeric = sum(is_numeric(" ".join(row)) for row in full)
    regular = (numeric >= 2 or len(full) >= 3) and _aligned(split, borders) >= 0.7
    if len(full) < 2 or not (ruled or regular):
        return []
    return [replace(split[0], text=f"| {' | '.join(row)} |", is_row=True) for row in rows]


def _unjustified(block: list[Line]) -> list[Line]:
    """With the words of a justified cell as one piece, however far they were spread."""
    lines = list(block)
    for at in reversed(range(len(lines) - 1)):
        line, below = lines[at], lines[at + 1]
        starts = (i for i, piece in enumerate(line.pieces) if abs(piece.x - below.x) < 1)
        first = next(starts, len(line.pieces))
        words = line.pieces[first:]
        lower = sum(piece.text[0].islower() for piece in words[1:])
        if (
            len(words) < 2
            or 2 * lower < len(words) - 1
            or not 0 < line.y - below.y < 1.5 * line.size
        ):
            continue
        # The next cell of the row begins at the top again.
        returns = any(
            each.y > below.y + 1 and each.x > line.right for each in lines[at + 2 : at + 12]
        )
        if returns or (len(below.pieces) == 1 and below.text[0].islower() and first > 0):
            cell = replace(words[0], text=" ".join(w.text for w in words), right=words[-1].right)
            lines[at] = replace(line, pieces=(*line.pieces[:first], cell))
    return lines


def _aligned(lines: list[Line], borders: list[float]) -> float:
    """The share of pieces that have an edge or the centre in line with another of their column."""
    columns: dict[int, list[Piece]] = defaultdict(list)
    for line in lines:
        for piece in line.pieces:
            columns[bisect(borders, piece.x)].append(piece)

    def in_line(a: Piece, b: Piece) -> bool:
        left, right = a.x - b.x, a.right - b.right
        return a is not b and min(abs(left), abs(right), abs(left + right) / 2) < 1.5

    found = [any(in_line(a, b) for b in column) for column in columns.values() for a in column]
    return sum(found) / len(found)


def _borders(block: list[Line]) -> list[float]:
    """Where columns part: in the gaps of some lines, and crossed by few others."""
    pieces = [piece for line in block if line.upright for piece in line.pieces]
    gaps = [(a.right, b.x) for line in block for a, b in pairwise(line.pieces) if b.x > a.right]
    edges = sorted({round(x, 1) for piece in pieces for x in (piece.x, piece.right)})
    starts, ends = sorted(p.x for p in pieces), sorted(p.right for p in pieces)
    opened, closed = sorted(gap[0] for gap in gaps), sorted(gap[1] for gap in gaps)
    crossed = {
        x: bisect(starts, x) - bisect(ends, x) for a, b in pairwise(edges) if (x := (a + b) / 2)
    }
    places = list(crossed)
    borders: list[float] = []
    for left, right in sorted(gaps, key=lambda gap: gap[1] - gap[0]):
        within = places[bisect(places, left) : bisect(places, right)]
        if not within or any(left < border < right for border in borders):
            continue
        best = min(within, key=crossed.__getitem__)
        parted = bisect(opened, best) - bisect(closed, best)
        if crossed[best] <= parted and crossed[best] <= 0.4 * len(block):
            borders.append(best)
    return _needed(sorted(borders), pieces)


def _needed(borders: list[float], pieces: list[Piece]) -> list[float]:
    """Without those that would leave a column in which nothing begins."""
    used = {bisect(borders, piece.x) for piece in pieces}
    return [border for at, border in enumerate(borders, 1) if at in used]


def _rows(block: list[Line], borders: list[float]) -> list[list[str]]:
    """A table is drawn cell by cell, so a cell's second line comes before the next cell."""
    pieces = [(piece, line.size) for line in block for piece in line.pieces]
    columns = [bisect(borders, piece.x) for piece, _ in pieces]
    rows: list[list[str]] = []
    lowest = 0.0
    for at, (piece, size) in enumerate(pieces):
        column = columns[at]
        if at and column > columns[at - 1]:
            same_row = piece.y > lowest - 0.75 * size
        else:
            same_row = (
                bool(at) and column == columns[at - 1] and _wraps(pieces, columns, at, rows[-1])
            )
        if not same_row:
            rows.append([""] * (len(borders) + 1))
            lowest = piece.y
        rows[-1][column] = f"{rows[-1][column]} {piece.text}".strip()
        lowest = min(lowest, piece.y)
    return rows


def _wraps(pieces: list[tuple[Piece, float]], columns: list[int], at: int, row: list[str]) -> bool:
    """Whether a piece goes on with the cell before it, in the same column."""
    piece, size = pieces[at]
    if abs(piece.y - pieces[at - 1][0].y) < 0.3 * size:
        return True
    after = next((i for i in range(at, len(pieces)) if columns[i] != columns[at]), None)
    if after is not None and columns[after] > columns[at]:
        return pieces[after][0].y > piece.y + 0.3 * size
    goes_on = bool(_WORD.search(piece.text)) or piece.text[0] in "(±["
    return goes_on and any(row[: columns[at]])
