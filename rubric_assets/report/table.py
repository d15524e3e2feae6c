"""A table of the report, and how its cells read."""

from dataclasses import dataclass
from typing import NamedTuple

from rubric_assets.report.results import Record, arm_name

MISSING = "–"


class Column(NamedTuple):
    key: str
    title: str
    format: str = ""
    """A number's format; empty for text."""
    quiet: bool = False
    """Left out where it holds only 0 or no."""


ARM = Column("arm", "Setting")
PAPERS = Column("n_papers", "Papers", "d")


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
    n_keys: int = 1
    """The first columns, which name a row."""

    @property
    def caption(self) -> str:
        stop = "" if self.title.endswith("?") else "."
        return " ".join(f"{self.title}{stop} {self.note}".split())

    def shown_columns(self) -> list[Column]:
        def says_something(column: Column) -> bool:
            values = [row.get(column.key) for row in self.rows]
            return any(values) if column.quiet else any(value is not None for value in values)

        return list(filter(says_something, self.columns))

    def records(self) -> list[Record]:
        """The rows, all with the same keys."""
        blank = {key: None for row in self.rows for key in row}
        return [blank | row for row in self.rows]


def named(rows: list[Record]) -> list[Record]:
    return [{"arm": arm_name(row), **row} for row in rows]


def cell(row: Record, column: Column) -> TableCell:
    """The interval of `x` is in `x_low` and `x_high`, where the row has those."""
    value = row.get(column.key)
    if value is None:
        return TableCell(MISSING)
    if isinstance(value, bool):
        return TableCell("yes" if value else "no")
    if isinstance(value, str) or not column.format:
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
