"""The unit of work: one rubric, say, or one rubric on one candidate.

A cell's rows are derived: they are computed again whenever its inputs or our code change. What
a model was paid for lies behind the rows, and is kept while the user's files and choices are.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from rubric_assets.llm.session import Session
from rubric_assets.spec.model import Spec
from rubric_assets.warehouse.store import PaidRecord, StoredCell
from rubric_assets.warehouse.tables import Row

Work = TypeVar("Work")


@dataclass(frozen=True)
class Reading:
    """What today's code made of an input. Another release may make something else of it."""

    hash: str
    source: str
    """A hash of the input itself, which no release changes."""
    files: Sequence[Path] = ()
    aliases: Sequence[str] = ()
    """Its hashes under other categories. They carry reviews, but no paid work."""


@dataclass(frozen=True)
class Result:
    rows: Sequence[Row]
    reading: Reading | None = None
    """Given by a cell that paid work builds on."""
    unfinished: str = ""
    """Why the model should be asked again. The rows are used meanwhile."""
    failed: bool = False
    """So little is finished that the run must end in failure."""


@dataclass(frozen=True)
class Paid(Generic[Work]):
    shape: type[Work]
    """It is stored as JSON, so a field may be added with a default, and never renamed."""
    ask: Callable[[Session], Awaitable[Work]]
    built_on: Mapping[str, StoredCell]
    """Cells that gave a `Reading`."""
    choices: Callable[[Spec], object]
    method: str
    calls_model: bool = True
    """False for the floor and the similarity judge, kept as calls may be paid on top of them."""

    def inputs(self, spec: Spec) -> dict[str, object]:
        editions = {name: cell.edition for name, cell in self.built_on.items()}
        return {**editions, "choices": self.choices(spec)}

    @property
    def readings(self) -> dict[str, str]:
        return {name: cell.readings[-1] for name, cell in self.built_on.items()}

    def outdates(self, record: PaidRecord) -> bool:
        return (record.method, record.readings) != (self.method, self.readings)


@dataclass(frozen=True)
class Cell:
    key: str
    derive: Callable[..., Result | Sequence[Row]]
    """With `paid`, it is given the work and its `PaidRecord`."""
    inputs: Mapping[str, object] = field(default_factory=dict)
    """All else that the rows depend on, as JSON-like hashes and options."""
    paid: Paid[Any] | None = None


def failing(key: str, error: Exception) -> Cell:
    """As a cell, an error is reported like any other and holds up no other paper."""

    def derive() -> Result:
        raise error

    return Cell(key, derive, {"error": str(error)})
