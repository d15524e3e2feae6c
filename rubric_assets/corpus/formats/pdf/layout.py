"""What the layout of a PDF says of its lines: which are page furniture, titles and headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from rubric_assets.corpus.formats.headings import (
    APPENDIX,
    BACK_AND_FRONT,
    CAPTION,
    NUMBERED,
    REFERENCES,
    USUAL,
)
from rubric_assets.corpus.formats.numbering import could_be_numbered, in_sequence
from rubric_assets.corpus.formats.pdf.lines import Line
from rubric_assets.corpus.formats.pdf.pages import BREAK

_MOST_HEADING_LINES = 3
_STATEMENT = re.compile(r"(?:Theorem|Lemma|Proposition|Corollary|Definition|Remark|Step) [A-Z\d]")


@dataclass(frozen=True)
class Body:
    """How the running text is set."""

    size: float
    leading: float
    width: float
    margins: frozenset[int]

    def set_apart(self, before: Line, line: Line) -> bool:
        drop = before.y - line.y
        leading = self.leading * max(1, line.size / self.size)
        return before.page != line.page or drop < -self.size or drop > 1.25 * leading


def measure_body(lines: Sequence[Line]) -> Body:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    # References and appendices are often in smaller type, and may be the larger part.
    most = sizes.most_common(1)[0][1]
    size = max(each for each, count in sizes.items() if count >= most / 2) or 1.0
    body = [line for line in lines if abs(line.size - size) < 0.3] or list(lines)
    drops = Counter(round(a.y - b.y) for a, b in pairwise(body) if size < a.y - b.y < 3 * size)
    widths = sorted(line.right - line.x for line in body if len(line.text) > 30)
    starts = Counter(round(line.x) for line in body)
    return Body(
        size=size,
        leading=min(
            (drop for drop, count in drops.items() if count >= max(drops.values()) / 2),
            default=1.2 * size,
        ),
        width=widths[len(widths) // 3] if widths else 0,
        margins=frozenset(x for x, count in starts.items() if count >= len(body) / 25),
    )


def without_furniture(lines: Sequence[Line]) -> list[Line]:
    """Without running heads, page numbers and arXiv's stamp."""
    pages = [list(page) for _, page in groupby(lines, lambda line: line.page)]
    repeats: dict[tuple[str, int], list[Line]] = defaultdict(list)
    furniture: set[Line] = set()
    for page in pages:
        heights = [line.y for line in page if line.upright] or [0]
        for line in page:
            if min(max(heights) - line.y, line.y - min(heights)) < 2 * line.size:
                repeats[_recurring_form(line)].append(line)
    for group in repeats.values():
        if len({line.page for line in group}) >= max(2, len(pages) / 4):
            furniture.update(group)
    furniture.update(line for line in lines if not line.upright and line.text.startswith("arXiv:"))
    return [line for line in lines if line not in furniture]


def _recurring_form(line: Line) -> tuple[str, int]:
    if re.fullmatch(r"[0-9]{1,5}", line.text):
        return "", int(line.text) - line.page
    return re.sub(r"\d+", "0", line.text), round(line.y / 4)


def title_lines(lines: Sequence[Line], body: Body) -> range:
    """The first run of the largest type that opens the paper."""
    opening = [
        index
        for index, line in enumerate(lines[:40])
        if line.page == lines[0].page and line.upright and sum(map(str.isalpha, line.text)) > 3
    ]
    start = max(opening, key=lambda index: round(lines[index].size), default=0)
    if USUAL.fullmatch(lines[start].text):
        return range(0)
    if lines[start].size < 1.1 * body.size:
        return range(start, start + 1)
    end = start + 1
    while end < min(len(lines), start + 4) and _continues(lines[end - 1], lines[end], spacing=1.8):
        end += 1
    return range(start, end)


def heading_lines(lines: Sequence[Line], body: Body, start: int) -> list[range]:
    """The headings from line `start` on. A long one takes more than one line."""
    apart = [
        index
        for index in range(start, len(lines))
        if lines[index].upright
        and not lines[index].is_row
        and (index == start or _opens(lines[index - 1], lines[index], body))
    ]
    weights = {i: _weight(lines[i], body) for i in apart if could_be_numbered(lines[i].text)}
    numbered = in_sequence([line.text for line in lines], {i: w for i, w in weights.items() if w})
    named = {index for index in apart if _is_named(lines[index], body, bool(numbered))}
    # Authors are set like headings, so nothing before the first sure heading counts.
    first = min((index for index in numbered | named if lines[index].page < 2), default=start)
    styled = {i for i in apart if i >= first and _is_styled(lines, i, body, bool(numbered))}
    # What recurs is a label in figures.
    counts = Counter(lines[index].text for index in styled)
    starts = numbered | named | {index for index in styled if counts[lines[index].text] < 3}
    spans: list[range] = []
    for index in sorted(starts):
        if not spans or index >= spans[-1].stop:
            spans.append(_span(lines, index, numbered | named))
    return spans


def _opens(before: Line, line: Line, body: Body) -> bool:
    changes_type = line.bold > 0.8 > before.bold and not before.text.endswith((BREAK, ","))
    under_heading = could_be_numbered(line.text) and (before.bold > 0.7 or before.text.isupper())
    larger = line.size > 1.1 * before.size
    return body.set_apart(before, line) or changes_type or under_heading or larger


def _weight(line: Line, body: Body) -> float:
    """How much a numbered line looks like a heading; 0 when it is set like running text."""
    if line.size < 0.88 * body.size:
        return 0
    match = NUMBERED.fullmatch(line.text)
    assert match
    large = line.size > 1.08 * body.size
    emphasis = line.bold > 0.7 or match["name"].isupper() or line.italic > 0.7
    if not (large or emphasis):
        # Some styles set the lower levels in the body's own type.
        return 0.5 if "." in match["number"] and line.right - line.x < 0.9 * body.width else 0
    in_contents = bool(re.search(r" \d{1,3}$", line.text))
    return 1 + 0.5 * large + 0.2 * (line.bold > 0.7) - 0.6 * in_contents


def _is_named(line: Line, body: Body, has_numbers: bool) -> bool:
    if not USUAL.fullmatch(line.text) or line.size < 0.85 * body.size or line.text[0].islower():
        return False
    if REFERENCES.fullmatch(line.text) or APPENDIX.fullmatch(line.text):
        return line.text[-1] != "." or line.bold > 0.7
    # `Method` and `Results` also head the columns of tables.
    expected = not has_numbers or bool(BACK_AND_FRONT.fullmatch(line.text))
    return line.size > 1.08 * body.size or (expected and (line.bold > 0.7 or line.text.isupper()))


def _is_styled(lines: Sequence[Line], index: int, body: Body, has_numbers: bool) -> bool:
    """An unnumbered heading: in prominent type, at a margin or centred, above running text."""
    line = lines[index]
    worded = sum(map(str.isalpha, line.text)) >= max(4, 0.6 * len(line.text))
    if not worded or line.text[0].islower() or CAPTION.match(line.text):
        return False
    if _STATEMENT.match(line.text) or len(line.text) > 120:
        return False
    following = lines[index + 1 : index + 2 + _MOST_HEADING_LINES]
    above_text = any(
        0.85 < each.size / body.size < 1.05 and len(each.text) > 40 for each in following
    )
    at_margin = any(abs(line.x - margin) <= 2 for margin in body.margins)
    if line.size > 1.12 * body.size:
        return above_text and (at_margin or (line.bold > 0.7 and line.size < 1.8 * body.size))
    alone = line.right - line.x < 0.8 * body.width and not line.text.endswith((".", ":"))
    bold = line.bold > 0.95 and line.size >= 0.95 * body.size
    return not has_numbers and bold and alone and at_margin and above_text


def _span(lines: Sequence[Line], start: int, others: set[int]) -> range:
    end = start + 1
    while end < min(len(lines), start + _MOST_HEADING_LINES) and end not in others:
        before, line, after = lines[end - 1], lines[end], lines[min(end + 1, len(lines) - 1)]
        alike = (
            (before.bold > 0.7 and line.bold > 0.9)
            or (before.text.isupper() and line.text.isupper())
            or (before.bold <= 0.7 and before.size > 1.1 * after.size)
        )
        if not alike or not _continues(before, line, spacing=1.4) or USUAL.fullmatch(before.text):
            break
        end += 1
    return range(start, end)


def _continues(before: Line, line: Line, spacing: float) -> bool:
    same_size = abs(before.size - line.size) < 0.3
    small_capitals = line.text.isupper() and 0.78 < line.size / max(before.size, 1) < 0.82
    close = before.page == line.page and 0 < before.y - line.y < spacing * before.size
    return close and not line.is_row and (same_size or small_capitals)
