"""What a mark is out of, where its cell or its column's name says so."""

import math
import re
from collections.abc import Sequence

from rubric_assets.rubric.fields import AWARDED, Entry, MarkScale, as_number, as_text, field_name

_NUMBER = r"(\d[\d.,]{0,29})"
_FRACTION = re.compile(rf"{_NUMBER}\s*(?:/|out of)\s*{_NUMBER}", re.IGNORECASE)
_TOP = re.compile(
    rf"(?:out of|(?<!\d\d)/|max(?:imum)?\.?:?|\b[01]\s*(?:[-–—]|to))\s*{_NUMBER}|%", re.IGNORECASE
)


def stated_scale(headers: Sequence[str]) -> MarkScale | None:
    """From a column such as `Score (out of 10)`, `Score (0-4)` or `Score (%)`."""
    for header in headers:
        if field_name(header) in ("score", *AWARDED) and (tops := _TOP.findall(header[:200])):
            top = as_number(tops[-1] or 100)
            return MarkScale(top) if top > 0 else None
    return None


def has_scale(entry: Entry, name: str) -> bool:
    is_fraction = _FRACTION.fullmatch(as_text(entry.fields.get(name)))
    return bool(is_fraction or (entry.mark_scale and entry.mark_scale.top != 1))


def marks_out_of(leaves: Sequence[Entry], weights: Sequence[float]) -> list[tuple[object, float]]:
    """For each leaf, what was awarded and the most that could have been."""
    marks: list[tuple[object, float]] = []
    tables: dict[MarkScale, list[int]] = {}
    for index, (leaf, weight) in enumerate(zip(leaves, weights, strict=True)):
        awarded = leaf.fields.get("awarded")
        marks.append((awarded, as_number(leaf.fields.get("maximum", weight))))
        if leaf.mark_scale:
            tables.setdefault(leaf.mark_scale, []).append(index)
    for scale, rows in tables.items():
        if not _is_total(scale, [marks[row] for row in rows]):
            for row in rows:
                marks[row] = marks[row][0], scale.top
    fractions = (_FRACTION.fullmatch(as_text(awarded)) for awarded, _ in marks)
    return [(f[1], as_number(f[2])) if f else m for f, m in zip(fractions, marks, strict=True)]


def _is_total(scale: MarkScale, marks: list[tuple[object, float]]) -> bool:
    """`Score (out of 100)` may name the sum of the rows' points, and not a scale for each."""
    adds_up = math.isclose(sum(max(most, 0) for _, most in marks), scale.top)
    return adds_up and not any(as_number(awarded) > abs(most) for awarded, most in marks)
