"""The ways in which people write a weight beside a list item."""

import math
import re

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import (
    HEADINGS,
    Account,
    Entry,
    Parsed,
    as_category,
    as_number,
    as_text,
)

_NUMBER = r"[+\-−]?\d{1,20}(?:[.,]\d{1,20})?(?:e[+-]?\d+)?"
_NAME = r"(?P<name>importance|weight(?:ing)?|points?|pts?|marks?)"
_STATED = rf"{_NAME}(?:[*_]*\s*[:=][*_\s]*(?P<value>[^\s,;|()\[\]*]+)|\s+(?P<number>{_NUMBER}%?))"
_COUNTED = (
    rf"(?:(?:worth|max\.?|up to)\s+|0[-–])?(?P<number>{_NUMBER})\s*(?P<name>points?|pts?|marks?)"
    r"\.?(?: (?:total|in total|possible|max))?"
)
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
_TITLE, _THEN_TEXT = r"^(?P<title>[^\n:]{1,80}?)\s?", r"(?=[*_]*\s?[:—–-])"
# Unlike those above, these also occur in a criterion's own words: "Grid: 100 points".
_LOOSE_WEIGHTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\s*[—–|:,;=…]|\s-+|\.+(?=\s)|\t|\n)\s*[*_]*{_COUNTED}[*_.]*$",
        rf"\s\*\*{_COUNTED}\*\*\.?$",
        rf"^[*_]*{_COUNTED}[*_]*\s*[:—–-][*_]*\s+",
        rf"[,.:]\s+[*_]*{_STATED}[*_.]*$",
        *(rf"{_TITLE}[(\[]{weight}[)\]]{_THEN_TEXT}" for weight in (_STATED, _COUNTED)),
    )
]
_SHARE = rf"(?P<number>{_NUMBER})\s?%(?: of (?:the )?(?:\w+ )?(?:grade|score|total|marks?))?"
_PERCENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\s*[—–|:]|\s-|\s[*_]*[(\[])\s*[*_]*{_SHARE}[)\]*_.]*$",
        rf"{_TITLE}[(\[]{_SHARE}[)\]]{_THEN_TEXT}",
        rf"^[*_]*[(\[]?{_SHARE}(?:[)\]][*_]*:?|[*_]*\s?[:—–-][*_]*)\s",
    )
]
_LIKE_A_WEIGHT = re.compile(
    r"\b(?:weight(?:ed|ing)?|importance|worth|priority|points|marks)[*_]*\s?[:=]?\s?\d"
    r"|(?<![\w.,])\d{1,3}\s?(?:points?|pts?|marks?)\b|[(\[](?:[x×]\d+|\d+[x×%])[)\]]",
    re.IGNORECASE,
)
_LAST_NUMBER = re.compile(
    rf"(?:[—–|:(\[{{-]|\s/|[(\[]\w{{1,6}}[=:])\s*{_NUMBER}\s?%?[)\]}}*.]*$"
    rf"|[(\[（]{_NUMBER}\s?[^\W\d]{{1,8}}[)\]）][*.]*$"
)
_OPENING_SHARE = re.compile(r"[*_]*(\d{1,2})\s?%")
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


def take_loose_weights(entries: list[Entry]) -> None:
    """`: 9 points` is a weight where most entries state one, and `90%` where all make 100."""
    marks = [
        (entry, mark)
        for entry in entries
        if not is_weighted(entry)
        and (
            mark := next(
                filter(None, (_search(p, entry.fields["text"]) for p in _LOOSE_WEIGHTS)), None
            )
        )
    ]
    if 2 * (len(marks) + sum(map(is_weighted, entries))) >= len(entries):
        for entry, mark in marks:
            _take_weight(entry, mark)
    for pattern in () if any(map(is_weighted, entries)) else _PERCENTS:
        shares = [(e, mark) for e in entries if (mark := _search(pattern, e.fields["text"]))]
        if math.isclose(sum(as_number(mark["number"]) for _, mark in shares), 100, abs_tol=1):
            for entry, mark in shares:
                entry.fields |= {"weight": mark["number"], "text": _without(mark)}
            return


def take_weight_below(heading: Entry, line: str) -> bool:
    """A line such as `Weight: 9` under a heading is the heading's weight."""
    bare = line.replace("*", "").strip("_ ")[:_LONGEST_MARK]
    marks = (re.fullmatch(rf"\(?{each}[.)]?", bare, re.I) for each in (_STATED, _COUNTED))
    mark = None if is_weighted(heading) else next(filter(None, marks), None)
    if mark:
        text = heading.fields["text"]
        _take_weight(heading, mark)
        heading.fields["text"] = text
    return bool(mark)


def doubt_unweighted(
    entries: list[Entry], account: Account, where: str, may_refuse: bool = True
) -> None:
    """A number that looks like a weight is never dropped in silence."""
    marks = [(e, mark) for e in entries if (mark := _LIKE_A_WEIGHT.search(e.fields["text"]))]
    doubts = [f"{entry.place}: {mark[0]!r} looks like a weight" for entry, mark in marks]
    if may_refuse and len(doubts) > 1 and 2 * len(doubts) > len(entries):
        raise InputError(f"{where}: {doubts[0]}; end each criterion with `(weight: N)`")
    # `Epochs: 100` may be all that it seems, so this is no ground to refuse.
    ending = [entry for entry in entries if _search(_LAST_NUMBER, entry.fields["text"])]
    if len(ending) == len(entries) > 1 and not doubts:
        doubts = [f"{ending[0].place}: its last number looks like a weight"]
    opening = [_OPENING_SHARE.match(entry.fields["text"]) for entry in entries]
    if sum(int(mark[1]) for mark in opening if mark) == 100 and all(opening) and not doubts:
        doubts = [f"{entries[0].place}: its percentage looks like a weight"]
    account.warnings += [f"{doubt}, but is not read as one" for doubt in doubts[:3]]


def with_stated_weights(lines: Parsed, where: str, may_refuse: bool = False) -> Parsed:
    """Plain lines count the same, unless most of them state a weight."""
    entries = [
        Entry(e.place, {"text": as_text(e.get(fields.TEXT)), "category": None})
        for e in lines.entries
    ]
    plain = [Entry(entry.place, dict(entry.fields)) for entry in entries]
    for entry in entries:
        take_named_weight(entry)
    take_loose_weights(entries)
    if 2 * sum(map(is_weighted, entries)) > len(entries):
        del lines.account.sources["weight"]
        for entry, line in zip(entries, lines.entries, strict=True):
            entry.fields |= {name: line.fields[name] for name in line.fields.keys() & fields.ID}
        return Parsed(entries, account=lines.account)
    doubt_unweighted(plain, lines.account, where, may_refuse)
    return lines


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


def _without(mark: re.Match[str]) -> str:
    before = mark.groupdict().get("title") or mark.string[: mark.start()]
    return before + mark.string[mark.end() :]


def _take_weight(entry: Entry, mark: re.Match[str]) -> None:
    parts = mark.groupdict()
    name = (parts.get("name") or "importance").lower().removesuffix("ing")
    value = (parts.get("value") or parts["number"]).removesuffix("/5")
    entry.fields[name if name in fields.WEIGHT else "points"] = value
    entry.fields["text"] = _without(mark)
    for part in filter(None, (parts.get("before"), parts.get("after"))):
        label = part.rpartition(":")[2].strip(" ,;")
        entry.fields["category"] = as_category(label) or entry.fields["category"]
        entry.fields[HEADINGS] = [label, *entry.fields.get(HEADINGS, ())]
