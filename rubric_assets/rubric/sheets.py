"""Cells in and out of CSV and xlsx files. What looks like a formula stays text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE

Line = tuple[int, list[Any]]
"""A row's number, and its cells."""

MAX_ROWS = 200_000
MAX_UNPACKED_MB = 200
_MAX_COLUMNS = 100
_XLSX_CELL_CHARACTERS = 32_767
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WIDE_COLUMN = 80


def csv_lines(text: str, separator: str, where: str) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    for number, cells in enumerate(reader, 1):
        _check_rows(number, where)
        yield number, list(map(_unguarded, cells))


def check_quotes(text: str, separator: str, where: str) -> None:
    """A quote that is never closed would silently swallow the rows after it."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for _ in reader:
            start = reader.line_num + 1
    except csv.Error as error:
        if reader.line_num > start or "end of data" in str(error):
            raise InputError(f"{where}: line {start}: a quote is never closed") from error


def xlsx_sheets(data: bytes, where: str) -> dict[str, list[Line]]:
    """The visible sheets. A formula gives its saved value, or else its own text."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_MB * MEGABYTE:
                raise InputError(f"{where}: unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        values, typed = (_workbook(data, where, computed) for computed in (True, False))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"{where}: not a readable xlsx workbook ({error}); save it again as xlsx or CSV, "
            "without a password"
        ) from error
    return {
        name: [
            (number, list(map(_value, values[name].get(number, [None] * len(cells)), cells)))
            for number, cells in rows.items()
        ]
        for name, rows in typed.items()
    }


def sheet_bytes(rows: Sequence[Mapping[str, Any]], path: Path, kind: str) -> bytes:
    """`kind` is csv, tsv or xlsx. Every row has the same keys."""
    if kind == "xlsx":
        return _xlsx_bytes(rows, path)
    out = io.StringIO()
    writer = csv.writer(out, delimiter="\t" if kind == "tsv" else ",")
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(f"'{value}" if _is_formula(value) else value for value in row.values())
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel does not read UTF-8


def _workbook(data: bytes, where: str, computed: bool) -> dict[str, dict[int, list[Any]]]:
    from openpyxl import load_workbook

    sheets: dict[str, dict[int, list[Any]]] = {}
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that we ignore
        for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=computed).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = sheets[sheet.title] = {}
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                if any(cell is not None for cell in cells[:_MAX_COLUMNS]):
                    rows[number] = list(cells[:_MAX_COLUMNS])
                    _check_rows(len(rows), where)
    return sheets


def _value(computed: Any, typed: Any) -> Any:
    value = typed if computed in (None, "#NAME?") else computed
    return _unguarded(value.replace("_x000D_", "")) if isinstance(value, str) else value


def _xlsx_bytes(rows: Sequence[Mapping[str, Any]], path: Path) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    sheet = book.active
    sheet.freeze_panes = "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    for column, name in enumerate(rows[0], 1):
        header = sheet.cell(1, column, name)
        header.font = Font(bold=True)
        dimension = sheet.column_dimensions[header.column_letter]
        longest = max(len(str(row[name] or "")) for row in rows)
        dimension.width = min(max(longest, len(name), 10) + 2, _WIDE_COLUMN)
        for number, row in enumerate(rows, 2):
            cell = sheet.cell(number, column)
            _fill(cell, row[name], f"{path}: row {number}, {name}")
            if name != "origin":  # a review's bookkeeping would make every row tall
                cell.alignment = wrapped
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def _fill(cell: Any, value: Any, where: str) -> None:
    if not isinstance(value, str):
        cell.value = value
        return
    if len(value) > _XLSX_CELL_CHARACTERS:
        raise InputError(f"{where}: longer than an xlsx cell can hold; write CSV instead")
    guard = "'" if _unguarded(value) != value else ""
    cell.value = guard + _NOT_IN_XML.sub(" ", value)
    cell.data_type = "s"
    cell.quotePrefix = _is_formula(value)  # so that it is still text after it is edited


def _unguarded(text: str) -> str:
    """Without the `'` that guards a CSV cell, which stays when the file is saved as xlsx."""
    return text[1:] if text.startswith("'") and _is_formula(text) else text


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and bool(_FORMULA.match(value))


def _check_rows(count: int, where: str) -> None:
    if count > MAX_ROWS:
        raise InputError(f"{where}: the sheet has more than the limit of {MAX_ROWS:,} rows")
