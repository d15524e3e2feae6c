"""The columns of a rubric that people made, brought to one text and one weight for each row."""

import re
from collections.abc import Sequence

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import Account, Entry, as_number, as_text
from rubric_assets.rubric.marks import has_scale

_LABEL = re.compile(r"#?(?:[A-Za-z]{1,4}[ ._-]?)?\d+(?:[.-]\d+)*[a-z]?[.)]?")
_WITH_UNIT = re.compile(r"/?\s*([-+−\d.,]{1,30})\s*(%|points?|pts?\.?|marks?)?", re.IGNORECASE)
_RIVAL_WEIGHT = re.compile(
    r"(?:^|_)(?:priority|worth|multiplier|weight(?:s|ing|age)?|points?|pts|marks?|percent(?:age)?)$"
)
_TOTALS = ("total_points", "total_marks", "total")
_LIKE_A_DETAIL = re.compile(r"descri|^details?_|_details?$|look(?:ing)?_for|^expect|^guid")
_GROUPS = ("category", "section", "part", "group", "area", "dimension")
_WEIGHED = re.compile(r"\d\s?(?:%|points?|pts?|marks?)[)\]]?$", re.IGNORECASE)
_NAME_WORDS = 3
_MOST_IMPORTANCE = 5


def settle_columns(every: Sequence[Entry], account: Account, where: str) -> None:
    """Change the entries' fields in place, and say so in the account."""
    filled = {name for entry in every for name, value in entry.fields.items() if as_text(value)}
    _settle_text(every, filled, account, where)
    _settle_weight(every, filled, account, where)
    for name in fields.WEIGHT:
        _drop_units(every, name, account, where)
    _doubt_unused_numbers(every, account)


def _doubt_unused_numbers(every: Sequence[Entry], account: Account) -> None:
    """A `score` that serves as the weight may as well be what was awarded, out of another."""
    filled = {name for entry in every for name, value in entry.fields.items() if as_text(value)}
    weighs_by_score = filled.intersection(fields.WEIGHT) == {"score"}
    tops = {entry.mark_scale.top for entry in every if entry.mark_scale} - {_MOST_IMPORTANCE}
    if weighs_by_score and tops:
        account.warnings.append(
            f"score is out of {max(tops):g}, but as the only number it is read as the importance; "
            "if it is what was awarded, add a column `Weight`"
        )
    for name in sorted(filled - {*fields.WEIGHT, *fields.ID, *fields.PARENT, "awarded"}):
        numbers = [as_number(as_text(e.fields.get(name)).removesuffix("%")) for e in every]
        is_ceiling = weighs_by_score and all(
            number >= as_number(entry.fields.get("score"))
            for number, entry in zip(numbers, every, strict=True)
        )
        is_row_number = numbers == [*range(1, len(every) + 1)]
        is_rival = _RIVAL_WEIGHT.search(name) or (is_ceiling and not is_row_number)
        if is_rival and any(number > 0 for number in numbers):
            account.warnings.append(f"{name} looks like a weight, and is not used as one")
        elif name in _GROUPS and any(_WEIGHED.search(as_text(e.fields.get(name))) for e in every):
            account.warnings.append(f"{name} seems to state weights, which are not used")


def _rename(every: Sequence[Entry], old: str, new: str, account: Account) -> None:
    account.sources[new] = account.sources.pop(old, [old])
    for entry in every:
        entry.fields[new] = entry.fields.pop(old, None)


def _settle_text(every: Sequence[Entry], filled: set[str], account: Account, where: str) -> None:
    name = next((name for name in fields.TEXT if name in filled), None)
    if name is None:
        return
    titles = [as_text(entry.fields.get(name)) for entry in every]
    labels = [title for title in titles if _LABEL.fullmatch(title)]
    details = [each for each in fields.DETAIL if each in filled and each != name]
    others = sorted(filled - fields.KNOWN - fields.CARRIED)
    wordy = [o for o in others if any(" " in as_text(e.fields.get(o)) for e in every)]
    are_names = 2 * sum(len(title.split()) <= _NAME_WORDS for title in titles) > len(titles)
    details = details or _other_details(filled, wordy, are_names)
    if not details:
        if wordy and 2 * len(labels) > len(titles):
            raise InputError(
                f"{where}: {name} holds only labels such as {labels[0]}; name the column that "
                f"says what to check (perhaps {wordy[0]}) `description`"
            )
        if 2 * len(labels) > len(titles):
            account.warnings.append(f"{name} holds only labels such as {labels[0]}")
        elif are_names and (longer := [o for o in wordy if _says_more(every, o, name)]):
            account.warnings.append(
                f"{longer[0]} says more than {name}, and is not judged; name it `description` "
                "if it should be"
            )
        return
    account.sources["text"] = [name, *details]
    for entry, title in zip(every, titles, strict=True):
        entry.fields.pop(name, None)
        parts = [as_text(entry.fields.pop(each, None)) for each in details]
        if _LABEL.fullmatch(title) and (any(parts) or 2 * len(labels) > len(titles)):
            if not as_text(entry.get(fields.ID)):
                entry.fields["id"], account.sources["id"] = title, [name]
            title = ""
        elif title and any(part.startswith(title) for part in parts):
            title = ""
        description = " ".join(dict.fromkeys(filter(None, parts)))
        joint = " " if title.endswith((".", ":", "?", "!")) else ": "
        entry.fields["text"] = joint.join(filter(None, [title, description]))


def _other_details(filled: set[str], wordy: list[str], are_names: bool) -> list[str]:
    """Where nothing is graded, an explanation explains the criterion and no verdict."""
    grades = {*fields.VERDICT, *fields.MAYBE_VERDICT, *fields.AWARDED, "score"}
    explains = are_names and "explanation" in filled and not filled & grades
    return [name for name in wordy if _LIKE_A_DETAIL.search(name)] or ["explanation"] * explains


def _says_more(every: Sequence[Entry], name: str, than: str) -> bool:
    more, fewer = (sum(len(as_text(e.fields.get(n)).split()) for e in every) for n in (name, than))
    return more > 2 * fewer


def _settle_weight(every: Sequence[Entry], filled: set[str], account: Account, where: str) -> None:
    """Beside a maximum, points and scores are what a candidate was awarded."""
    for alias, name in fields.WEIGHT_ALIASES.items():
        if alias in filled and name not in filled:
            _rename(every, alias, name, account)
            filled ^= {alias, name}
    is_marked = filled & {*fields.AWARDED, "score"} and not filled & {*fields.WEIGHT} - {"score"}
    maxima = (*fields.MAXIMUM, *(_TOTALS if is_marked else ()))
    maximum = next((name for name in maxima if name in filled), None)
    weighted = bool(filled & {"weight", "importance"})
    awarded = [n for n in (*fields.AWARDED, "score", *["points"] * bool(maximum)) if n in filled]
    if maximum and len(awarded) > 1:
        raise InputError(f"{where}: {' and '.join(awarded)} could both be the score; keep one")
    has_points = "points" in filled
    if awarded == ["score"] and not maximum:
        is_scaled = any(has_scale(entry, "score") for entry in every)
        is_awarded = (has_points and _exceeds_one(every, "score")) or (
            is_scaled and (has_points or weighted)
        )
    else:
        is_awarded = bool(awarded and (maximum or has_points or weighted))
    if is_awarded:
        _rename(every, awarded[0], "awarded", account)
    if maximum:
        _rename(every, maximum, "maximum" if weighted else "points", account)


def _exceeds_one(every: Sequence[Entry], name: str) -> bool:
    """Scores of only 0 and 1 are verdicts."""
    values = [entry.fields.get(name) for entry in every if not entry.children]
    return any(re.search(r"\d", as_text(v)) and as_number(v) not in (0, 1) for v in values)


def _drop_units(every: Sequence[Entry], name: str, account: Account, where: str) -> None:
    marks = [
        (entry, mark)
        for entry in every
        if (mark := _WITH_UNIT.fullmatch(as_text(entry.fields.get(name))))
    ]
    shares = [entry for entry, mark in marks if mark[2] == "%"]
    plain = [entry for entry, mark in marks if mark[2] != "%" and as_number(mark[1])]
    if shares and name == "score":
        return
    if shares and plain and not any(entry.children for entry in every):
        raise InputError(
            f"{where}: {shares[0].place} is weighted in percent and {plain[0].place} is not; "
            "write every weight in the same way"
        )
    for entry, mark in marks:
        if mark[0] != mark[1]:
            entry.fields[name] = mark[1]
    if shares and name == "importance" and not any("weight" in e.fields for e in every):
        _rename(every, name, "weight", account)
