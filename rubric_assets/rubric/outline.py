"""The rows of a rubric that people made which are no criteria: totals, and sections' headings."""

import math
import re
from dataclasses import replace
from itertools import pairwise

from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import Account, Entry, as_number, as_text

_AMOUNT = r"(?:possible|available|points?|pts|marks?|score|grade|weight|max|maximum|awarded|of|\d+)"
_TOTAL = re.compile(
    rf"(?:(?:grand|overall|final|section|part|category|max|maximum)_(?:(?:\d+|[a-z])_)?)?"
    rf"(?:totals?|sum)(?:_{_AMOUNT})*|(?:\w+_)?sub_?totals?(?:_[^_]+|_(?:for|of)_\w+)?"
    rf"|(?:max|maximum|overall|final|possible|points)(?:_{_AMOUNT})+|合计|总计|小计|总分|summe|gesamt"
    r"|pass(?:ing)?_(?:mark|score|grade|threshold)|percentage"
)
_PERHAPS_TOTAL = re.compile(r"total(?:_[^_]+){1,4}|(?:[^_]+_){1,4}total|overall")
_HEADING = re.compile(
    r"(?i:(?:section|part)\s+\w{1,4}\b[^.]*|(?:[\dA-Z]{1,4}[.)]?\s+)?"
    r"(?:(?!the\b|\w+(?:s|ed)\b)[\w&-]+\s+){0,2}"
    r"(?:methods?|methodology|results|experiments?|data|datasets?|training|evaluation|setup|models?"
    r"|analysis|implementation|code|execution|reproducibility|documentation|baselines|quality))"
    r"|.*:|[^a-z]*[A-Z]{4}[^a-z]*|#+ .*|\*\*.*\*\*"
)
_SHARE = re.compile(r"\d\s?%[)\]:]*$")
_HEADING_WORDS = 6


def only_criteria(entries: list[Entry], account: Account, is_data: bool) -> list[Entry]:
    """The account gets what is left out. In JSON and YAML, `is_data`, a name proves less."""
    rows = [
        replace(entry, children=only_criteria(entry.children, account, is_data))
        if entry.children
        else entry
        for entry in _without_totals(entries, account, is_data)
    ]
    if is_data:
        return rows
    headings = _unweighted_headings(rows) or _summing_headings(rows)
    kept, title = [], ""
    for number, row in enumerate(rows):
        if number in headings:
            account.leave_out(row.place, _title(row), "a section's heading")
            title = _title(row)
            if _SHARE.search(title) and not _has_weight(row):
                account.warnings.append(f"{row.place}: the heading's percentage is not used")
        elif title and not as_text(row.get(fields.CATEGORY)):
            given = {"category": fields.as_category(title), fields.HEADINGS: [title]}
            kept.append(replace(row, fields=row.fields | given))
        else:
            kept.append(row)
    return kept


def is_named_total(row: Entry) -> bool:
    return bool(_TOTAL.fullmatch(_name(row)))


def _name(row: Entry) -> str:
    """`total` of `Total (out of 10):`. A sentence or a formula has none."""
    title = re.sub(r"\([^()]*\)\W*$", "", _title(row)[:100])
    is_name = len(title) < 60 and len(title.split()) <= _HEADING_WORDS and "=" not in title
    return fields.field_name(title.replace("(", " ")) if is_name else ""


def _title(row: Entry) -> str:
    """Its text, or else its first words in any column."""
    cells = map(as_text, [row.get(fields.TEXT), *row.fields.values()])
    return next((cell for cell in cells if re.search(r"[^\W\d]", cell)), "")


def _weight(row: Entry) -> float:
    return as_number(row.get(fields.WEIGHT))


def _has_weight(row: Entry) -> bool:
    return any(as_text(row.fields.get(name)) for name in fields.WEIGHT)


def _without_totals(rows: list[Entry], account: Account, is_data: bool) -> list[Entry]:
    """A name such as `Total variation` is a total only if its number is the sum of those above."""
    kept: list[Entry] = []
    sums = [0.0]
    starts = {0: 0.0}  # the sum so far, where a section may begin
    for row in rows:
        above = [(len(kept) - start, sums[-1] - before) for start, before in starts.items()]
        is_total = not row.children and _is_total(row, above, is_data)
        if is_total:
            account.leave_out(row.place, _title(row), "a total")
        else:
            kept.append(row)
            if not is_data and re.fullmatch(r"(?:[^_]+_){0,4}total", _name(row)):
                account.warnings.append(f"{row.place} looks like a total, and is a criterion")
            sums.append(sums[-1] + (0 if math.isnan(_weight(row)) else _weight(row)))
        if is_total or not _has_weight(row):
            starts = {0: 0.0, len(kept): sums[-1]}
    return kept


def _is_total(row: Entry, above: list[tuple[int, float]], is_data: bool) -> bool:
    """`above` holds the count and the sum of the rows in its section, and of all so far."""
    summed = max((count for count, sum_ in above if math.isclose(_weight(row), sum_)), default=0)
    is_listed = is_data or as_text(row.get(fields.ID)) not in ("", _title(row))
    name = _name(row)
    if is_named_total(row):
        return not is_listed or summed > 1 or name not in ("total", "sum")
    fewest = 1 if name.endswith("_total") or name.startswith("total_for_") else 2
    return not is_listed and summed >= fewest and bool(_PERHAPS_TOTAL.fullmatch(name))


def _is_short(row: Entry) -> bool:
    title = _title(row)
    return 0 < len(title.split()) <= _HEADING_WORDS and len(title) < 80 and title[-1] != "."


def _looks_like_heading(row: Entry) -> bool:
    has_no_text = not as_text(row.get(fields.TEXT)) and not as_text(row.get(fields.ID))
    return _is_short(row) and (has_no_text or bool(_HEADING.fullmatch(_title(row))))


def _heads(row: Entry, following: Entry) -> bool:
    """By their ids, as 2 heads 2.1."""
    own = as_text(row.get(fields.ID)).rstrip(".")
    return bool(own) and as_text(following.get(fields.ID)).startswith(f"{own}.")


def _unweighted_headings(rows: list[Entry]) -> set[int]:
    """A criterion whose weight was forgotten must not pass as one."""
    last = max((n for n, row in enumerate(rows) if _has_weight(row)), default=0)
    graded = (*fields.VERDICT, "awarded")
    bare = [
        number
        for number, row in enumerate(rows[:last])
        if not (_has_weight(row) or row.children or as_text(row.get(graded)))
    ]
    is_whole = math.isclose(sum(_weight(row) for row in rows if _has_weight(row)), 100)
    apart = all(second - first > 1 for first, second in pairwise(bare))
    divides = bare[:1] == [0] and apart and (len(bare) > 1 or is_whole)
    if divides and all(_is_short(rows[number]) for number in bare):
        return set(bare)
    return {n for n in bare if _looks_like_heading(rows[n]) or _heads(rows[n], rows[n + 1])}


def _summing_headings(rows: list[Entry]) -> set[int]:
    """Where the whole list is sections, and each heading states the sum of its rows."""
    numbered = [n for n, pair in enumerate(pairwise(rows)) if _heads(*pair)]
    starts = numbered or [n for n, row in enumerate(rows) if _looks_like_heading(row)]
    if starts[:1] != [0] or len(starts) < (1 if numbered else 2) or any(r.children for r in rows):
        return set()
    for start, end in pairwise([*starts, len(rows)]):
        section = [row for row in rows[start + 1 : end] if not numbered or _heads(rows[start], row)]
        if not math.isclose(_weight(rows[start]), sum(map(_weight, section))):
            return set()
    return set(starts)
