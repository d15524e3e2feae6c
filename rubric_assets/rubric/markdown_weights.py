"""The ways in which people write a weight beside a list item."""

import re

from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import Entry, as_category

_NUMBER = r"[+\-−]?\d{1,20}(?:[.,]\d{1,20})?(?:e[+-]?\d+)?"
_NAME = r"(?P<name>importance|weight|points?|pts?)"
_STATED = rf"{_NAME}(?:[*_]*\s*[:=][*_\s]*(?P<value>[^\s,;|()\[\]*]+)|\s+(?P<number>{_NUMBER}))"
_COUNTED = rf"(?P<number>{_NUMBER})\s*(?P<name>points?|pts?)"
_BEFORE, _AFTER = r"(?:(?P<before>[^()\[\],;|]{1,40})[,;|]\s*)?", r"(?:[,;|](?P<after>[^()\[\]]*))?"
_BRACKETED = [rf"[*_`]*[(\[]{_BEFORE}{w}{_AFTER}[)\]][*_`]*" for w in (_STATED, _COUNTED)]
_NAMED_WEIGHTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        *(rf"{each}\.?$" for each in _BRACKETED),
        *(rf"^{each}[:\s]*" for each in _BRACKETED),
        rf"(?:[—–|;\n]|\s-)\s*[*_]*{_STATED}[*_.]*$",
        r"[*_]*\b(?P<name>importance)[*_]*:[*_\s]*(?P<value>[^\s*]+?)[*_.]*$",
    )
]
_BARE = rf"[*_`]*[(\[](?P<number>{_NUMBER})(?:/5)?[)\]][*_`]*"
_BARE_WEIGHTS = [
    re.compile(pattern)
    for pattern in (rf"^{_BARE}:?\s+", rf"^\*\*(?P<number>{_NUMBER})\*\*[\s:—–-]+", rf"\s{_BARE}$")
]
_LONGEST_MARK = 200


def is_weighted(entry: Entry) -> bool:
    return entry.get(fields.WEIGHT) is not None


def take_named_weight(entry: Entry) -> None:
    """Move a mark such as `(importance: 4)` out of the text, into the entry's fields."""
    marks = (_search(pattern, entry.fields["text"]) for pattern in _NAMED_WEIGHTS)
    if mark := next(filter(None, marks), None):
        _take_weight(entry, mark)


def take_bare_weights(leaves: list[Entry]) -> None:
    """`[4]` is a weight where most items have one in that place, and else is `Equation (4)`."""
    if any(map(is_weighted, leaves)):
        return
    for pattern in _BARE_WEIGHTS:
        marks = [(e, mark) for e in leaves if (mark := _search(pattern, e.fields["text"]))]
        if marks and 2 * len(marks) >= len(leaves):
            for entry, mark in marks:
                _take_weight(entry, mark)
            return


def _search(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """At either end only, which bounds the time that a long text takes."""
    if pattern.pattern.startswith("^"):
        return pattern.match(text, 0, _LONGEST_MARK)
    return pattern.search(text, max(len(text) - _LONGEST_MARK, 0))


def _take_weight(entry: Entry, mark: re.Match[str]) -> None:
    parts = mark.groupdict()
    name = (parts.get("name") or "importance").lower()
    value = (parts.get("value") or parts["number"]).removesuffix("/5")
    entry.fields[name if name in fields.WEIGHT else "points"] = value
    entry.fields["text"] = mark.string[: mark.start()] + mark.string[mark.end() :]
    for part in filter(None, (parts.get("before"), parts.get("after"))):
        entry.fields["category"] = as_category(part.rpartition(":")[2]) or entry.fields["category"]
