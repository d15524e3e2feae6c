"""A study is stages; a stage, for one paper, is a list of cells.

A cell is named by a hash of all that it reads. It is computed when no cell of that name is
stored, and it is current for as long as the spec and the inputs still call for that name.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rubric_assets.llm.session import Session
from rubric_assets.spec.model import Spec
from rubric_assets.study.forecast import Forecast
from rubric_assets.warehouse.tables import Row

if TYPE_CHECKING:
    from rubric_assets.study.checks import Check
    from rubric_assets.study.study import Study

WHOLE_EXPERIMENT = ""
"""Stands in for the paper in a stage that is not partitioned."""


@dataclass(frozen=True)
class Result:
    rows: Sequence[Row]
    unfinished: str = ""
    """Why a rerun should compute the cell again. Its rows are used meanwhile."""
    failed: bool = False
    """So little is finished that the run must end in failure."""


Compute = Callable[[Session], Awaitable[Result]]


@dataclass(frozen=True)
class Cell:
    key: str
    inputs: Mapping[str, object]
    """JSON-like: hashes and options, never the data itself."""
    compute: Compute


def without_model(make_rows: Callable[[], Sequence[Row]]) -> Compute:
    async def compute(_: Session) -> Result:
        return Result(make_rows())

    return compute


def failing(error: Exception) -> Compute:
    async def compute(_: Session) -> Result:
        raise error

    return compute


@dataclass(frozen=True, eq=False)
class Stage:
    """Becomes one Dagster asset."""

    name: str
    description: str
    plan: Callable[["Study", str], list[Cell]]
    """The cells that a paper calls for, given what is stored. It must be cheap and free."""
    needs: tuple["Stage", ...] = ()
    per_paper: bool = True
    strict: bool = False
    """One failed cell stops the paper's later stages."""
    checks: tuple["Check", ...] = ()
    applies: Callable[[Spec], bool] = lambda _: True
    version: Callable[["Study"], object] = lambda _: None
    """The options and prompts that it reads. Dagster shows the asset as stale on a change."""
    models: Callable[[Spec], Iterable[str]] = lambda _: ()
    """The entries of the spec's `models` that it calls."""
    forecast: Callable[["Study", str, Session], Iterable[Forecast]] | None = None
    """The calls of the cells that are not stored. None for a stage that calls no model."""
