"""A table of the report, and how its cells read."""

from dataclasses import dataclass
from typing import NamedTuple

from rubric_assets.report.results import Record

MISSING = "–"


class Column(NamedTuple):
    key: str
    title: str
    format: str = ""
    """A number's format; empty for text."""


class TableCell(NamedTuple):
    text: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.interval}".rstrip()


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    columns: list[Column]
    rows: list[Record]
    """They may hold more than the columns show; data exports keep it all."""
    folded: bool = False
    """Closed at first, being long or drawn as a chart."""

    def shown_columns(self) -> list[Column]:
        return [c for c in self.columns if any(row[c.key] is not None for row in self.rows)]


def cell(row: Record, column: Column) -> TableCell:
    """The interval of `x` is in `x_low` and `x_high`, where the row has those."""
    value = row[column.key]
    if value is None:
        return TableCell(MISSING)
    if isinstance(value, bool):
        return TableCell("yes" if value else "no")
    if not column.format:
        return TableCell(str(value))
    text = number(value, column.format)
    low, high = row.get(f"{column.key}_low"), row.get(f"{column.key}_high")
    if low is None or high is None:
        return TableCell(text)
    return TableCell(text, f"[{number(low, column.format)}, {number(high, column.format)}]")


def number(value: float, spec: str = "z.2f") -> str:
    if spec == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if spec.endswith("%") and 0.99 < value < 1:
        value = 0.99  # "100% judged" has to mean all of it
    text = format(value, spec)
    # What rounds to zero may have been negative.
    return text[1:] if text.startswith("+") and not text.strip("+0.") else text
