"""Finding the entries in a table, whatever stands above its header."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import read_bytes, read_text
from rubric_assets.rubric import fields, sheets
from rubric_assets.rubric.fields import Account, Entry, as_text, field_name
from rubric_assets.rubric.marks import stated_scale
from rubric_assets.rubric.sheets import Line
from rubric_assets.rubric.validation import MAX_MB

WORKBOOKS = (".xlsx", ".xlsm")
_HEADER_WITHIN = 50
_TOTALS = ("total", "totals", "sum", "grand_total", "total_points", "total_score")


def read_table(
    path: Path, where: str, sheet: str | None = None, account: Account | None = None
) -> list[Entry]:
    """The rows of a CSV file, or of the one sheet of a workbook that has criteria."""
    account = account or Account()
    if path.suffix.lower() not in WORKBOOKS:
        return csv_entries(read_text(path, MAX_MB), where, account)
    tables = sheets.xlsx_sheets(read_bytes(path, MAX_MB), where)
    names = [name for name in tables if header_strength(tables[name]) > 1] or list(tables)[:1]
    if sheet not in tables and (sheet or len(names) > 1):
        raise InputError(
            f"{where}: the sheets with criteria are {', '.join(names)}; "
            f"name one, as in {path}#{''.join(names[:1])}"
        )
    return table_entries(tables[sheet or names[0]] if tables else [], where, account)


def csv_entries(text: str, where: str, account: Account) -> list[Entry]:
    """The separator is the one that gives the best header."""
    separator = max(",;\t|", key=lambda each: header_strength(sheets.csv_lines(text, each, where)))
    sheets.check_quotes(text, separator, where)
    return table_entries(list(sheets.csv_lines(text, separator, where)), where, account)


def header_strength(lines: Iterable[Line]) -> int:
    """How many columns the best header names that we know."""
    return max((_strength(cells) for _, cells in islice(lines, _HEADER_WITHIN)), default=0)


def table_entries(
    lines: list[Line], where: str, account: Account, unit: str = "row"
) -> list[Entry]:
    best = header_strength(lines)
    if not best:
        raise InputError(
            f"{where}: no header row found; name the columns, such as criterion and importance"
        )
    start = next(index for index, (_, cells) in enumerate(lines) if _strength(cells) == best)
    names = _names(lines[start][1])
    if twice := [name for name in names if name in fields.KNOWN and names.count(name) > 1]:
        raise InputError(f"{where}: {unit} {lines[start][0]}: two columns are named {twice[0]}")
    entries, scale = [], stated_scale([as_text(cell) for cell in lines[start][1]])
    for number, cells in lines[:start]:
        _leave_out(f"{unit} {number}", cells, "above the header", account)
    for number, cells in lines[start + 1 :]:
        if any(map(as_text, cells[len(names) :])) and all(isinstance(c, str) for c in cells):
            raise InputError(
                f"{where}: {unit} {number} has more cells than the header; name every column, "
                "and put text that holds the separator in quotes"
            )
        padded = [*cells, *[None] * len(names)]
        named = {name: cell for name, cell in zip(names, padded, strict=False) if name}
        entry = Entry(f"{unit} {number}", named, mark_scale=scale)
        if _names(cells) == names:
            _leave_out(entry.place, cells, "the header again", account)
        elif not _is_filled(entry):
            _leave_out(entry.place, cells, "it has no text and no weight", account)
        elif _is_total(cells):
            _leave_out(entry.place, cells, "a total", account)
        else:
            entries.append(entry)
    return entries


def _leave_out(place: str, cells: list[object], reason: str, account: Account) -> None:
    if text := next(filter(None, map(as_text, cells)), ""):
        account.leave_out(place, text, reason)


def _names(cells: list[object]) -> list[str]:
    return [field_name(as_text(cell)) for cell in cells]


def _strength(cells: list[object]) -> int:
    names = set(_names(cells))
    return len(names & fields.KNOWN) if names.intersection(fields.TEXT) else 0


def _is_filled(entry: Entry) -> bool:
    return any(as_text(value) for name, value in entry.fields.items() if name in fields.KNOWN)


def _is_total(cells: list[object]) -> bool:
    label, *sums = filter(None, map(as_text, cells))
    is_named = field_name(label) in _TOTALS and not label.partition(")")[2].strip(" :")
    return is_named and all(text[0] in "=+-0123456789" for text in sums)
