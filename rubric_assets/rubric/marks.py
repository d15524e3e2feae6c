"""What a mark is out of. The sheet's columns decide that, never the size of its marks."""

import math
import re
from collections.abc import Sequence

from rubric_assets.errors import InputError
from rubric_assets.rubric.fields import AWARDED, Entry, MarkScale, as_number, as_text, field_name

_NUMBER = r"([\d.,]{1,30})"
_FRACTION = re.compile(rf"{_NUMBER}\s*(?:/|out of)\s*{_NUMBER}", re.IGNORECASE)
_SCALE = re.compile(
    rf"[^(]*\(\s*(?:(?:out of|/|max(?:imum)?\.?:?)\s*{_NUMBER}"
    rf"|[01]\s*(?:[-–—]|to|/(?:\d/)*)\s*{_NUMBER}|%)\s*\)",
    re.IGNORECASE,
)
_ROUNDING = 0.01
_CLEARER = "write each mark as a fraction such as 7/10"


def stated_scale(headers: Sequence[str]) -> MarkScale | None:
    """From a column such as `Score (out of 10)`, `Score (0-4)` or `Score (%)`."""
    for header in headers:
        if field_name(header) in ("score", *AWARDED) and (found := _SCALE.fullmatch(header[:200])):
            top = as_number(found[1] or found[2] or 100)
            return MarkScale(header, top, may_be_total=bool(found[1])) if top > 0 else None
    return None


def has_scale(entry: Entry, name: str) -> bool:
    is_fraction = _FRACTION.fullmatch(as_text(entry.fields.get(name)))
    return bool(is_fraction or (entry.mark_scale and entry.mark_scale.top != 1))


def marks_out_of(
    leaves: Sequence[Entry], weights: Sequence[float], where: str
) -> list[tuple[object, float]]:
    """For each leaf, what was awarded and the most that could have been."""
    rows = list(zip(leaves, weights, strict=True))
    totals = _totals(rows)
    marks: list[tuple[object, float]] = []
    for leaf, weight in rows:
        awarded, scale = leaf.fields.get("awarded"), leaf.mark_scale
        if fraction := _FRACTION.fullmatch(as_text(awarded)):
            marks.append((fraction[1], as_number(fraction[2])))
        elif "maximum" in leaf.fields or not scale or not as_text(awarded):
            marks.append((awarded, as_number(leaf.fields.get("maximum", weight))))
        else:
            marks.append((awarded, _most(leaf, weight, scale, scale in totals, where)))
    _refuse_fractions_as_percent(leaves, marks, where)
    return marks


def _totals(rows: Sequence[tuple[Entry, float]]) -> set[MarkScale]:
    """The scales whose number is the sum of the weights, of their own rows or of all."""
    sums: dict[MarkScale | None, float] = {}
    for leaf, weight in rows:
        sums[leaf.mark_scale] = sums.get(leaf.mark_scale, 0) + max(weight, 0)
    return {
        scale
        for scale, own in sums.items()
        for total in (own, sum(sums.values()))
        if scale and scale.may_be_total and math.isclose(total, scale.top, rel_tol=_ROUNDING)
    }


def _most(leaf: Entry, weight: float, scale: MarkScale, is_total: bool, where: str) -> float:
    has_points = bool(as_text(leaf.fields.get("points")))
    if weight == scale.top or (has_points and is_total):
        return weight
    if not (has_points or is_total):
        return scale.top
    raise InputError(
        f"{where}: {leaf.place}: under {scale.header!r} the mark could be out of {scale.top:g}, "
        f"or out of the row's {weight:g}; {_CLEARER}, or add a column `Max` beside `Weight`"
    )


def _refuse_fractions_as_percent(
    leaves: Sequence[Entry], marks: Sequence[tuple[object, float]], where: str
) -> None:
    """A workbook holds 1 in a cell that shows 100%."""
    percents = [
        as_number(awarded)
        for leaf, (awarded, most) in zip(leaves, marks, strict=True)
        if leaf.mark_scale and "%" in leaf.mark_scale.header and most == leaf.mark_scale.top
    ]
    if 0 < max((each for each in percents if each > 0), default=0) <= 1:
        raise InputError(f"{where}: no percentage is above 1, so 1 may mean 100%; {_CLEARER}")
