"""Computing the cells of a partition that are not stored yet, and checking the result."""

import asyncio
import logging
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rubric_assets.errors import RepliesPendingError, RubricsError, StopRunError
from rubric_assets.llm.session import Session
from rubric_assets.study.checks import run_checks
from rubric_assets.study.stage import Cell, Stage
from rubric_assets.study.study import Study, address_of
from rubric_assets.warehouse.store import Attempt
from rubric_assets.warehouse.tables.provenance import CheckResultRow, FailureRow

# Enough to keep an endpoint busy, few enough that only some repositories are in memory.
_CELLS_AT_ONCE = 16
_SECONDS_BETWEEN_PROGRESS = 10

Say = Callable[[str], None]


@dataclass
class Outcome:
    computed: int = 0
    failures: list[FailureRow] = field(default_factory=list)
    checks: list[CheckResultRow] = field(default_factory=list)
    stopped: StopRunError | None = None


def materialize(study: Study, stage: Stage, paper: str, say: Say) -> Outcome:
    address = address_of(stage, paper)
    with study.store.lock(address):
        study.forget(stage, paper)
        submit_batches(study, stage, paper, say)
        outcome = asyncio.run(_Computation(study, stage, paper, say).run(study.session(say)))
        outcome.checks = run_checks(study, stage, paper)
        study.store.save_attempt(
            address,
            Attempt(
                state=study.state(stage, paper), failures=outcome.failures, checks=outcome.checks
            ),
        )
    return outcome


def submit_batches(study: Study, stage: Stage, paper: str, say: Say) -> bool:
    """Hand over all that can be asked now, so that the hours of waiting overlap.

    False after a stop, which the step itself then meets and reports.
    """
    if not _is_batched(study, stage):
        return True
    session = study.session(say, wait_for_batches=False, ask_again=False)
    return not asyncio.run(_Computation(study, stage, paper, say).run(session)).stopped


def replay(study: Study, stage: Stage, paper: str) -> list[FailureRow]:
    """Compute the cells that need no new call, and say why the others could not be."""
    computation = _Replay(study, stage, paper, lambda _: None)
    return asyncio.run(computation.run(study.session(offline=True))).failures


def _is_batched(study: Study, stage: Stage) -> bool:
    return any(study.spec.models[name].deferred for name in stage.models(study.spec))


class _Computation:
    def __init__(self, study: Study, stage: Stage, paper: str, say: Say) -> None:
        self._study, self._stage, self._paper, self._say = study, stage, paper, say
        self._outcome = Outcome()
        self._tried: set[str] = set()
        self._slots = asyncio.Semaphore(
            sys.maxsize if _is_batched(study, stage) else _CELLS_AT_ONCE
        )
        self._last_progress = time.monotonic()

    async def run(self, session: Session) -> Outcome:
        async with session:
            # A stored cell can call for another, as a draft does for its refinement.
            while not self._outcome.stopped and (cells := self._untried()):
                self._tried.update(cells)
                await asyncio.gather(*(self._try(*entry, session) for entry in cells.items()))
                self._study.forget(self._stage, self._paper)
        self._outcome.failures.sort(key=lambda failure: failure.key)
        return self._outcome

    def _untried(self) -> dict[str, Cell]:
        pending = self._study.pending(self._stage, self._paper)
        return {cell_id: cell for cell_id, cell in pending.items() if cell_id not in self._tried}

    async def _try(self, cell_id: str, cell: Cell, session: Session) -> None:
        async with self._slots:
            if self._outcome.stopped:
                return
            try:
                await self._compute(cell_id, cell, session)
            except RepliesPendingError:
                pass
            except StopRunError as error:
                self._stop(cell, error)
            except RubricsError as error:
                self._fail(cell, str(error))
            except Exception as error:
                # A fault of ours on one input must not cost the other cells their calls.
                logging.getLogger(__name__).debug("%s failed", cell.key, exc_info=True)
                self._fail(cell, f"unexpected {type(error).__name__}: {error}")

    async def _compute(self, cell_id: str, cell: Cell, session: Session) -> None:
        result = await cell.compute(session)
        facts = {
            "key": cell.key,
            "inputs": cell.inputs,
            "spec_hash": self._study.spec_file.digest,
            "unfinished": result.unfinished,
        }
        address = address_of(self._stage, self._paper)
        try:
            await asyncio.to_thread(self._study.store.save, address, cell_id, result.rows, facts)
        except OSError as error:
            raise StopRunError(f"{self._study.store.folder}: cannot be written: {error}") from error
        self._outcome.computed += 1
        if result.failed:
            self._fail(cell, result.unfinished)
        if time.monotonic() - self._last_progress > _SECONDS_BETWEEN_PROGRESS:
            self._last_progress = time.monotonic()
            self._say(f"{self._outcome.computed} of {len(self._tried)} done, last {cell.key}")

    def _stop(self, cell: Cell, error: StopRunError) -> None:
        if not self._outcome.stopped:
            self._outcome.stopped = error
            self._fail(cell, str(error))

    def _fail(self, cell: Cell, message: str) -> None:
        self._outcome.failures.append(
            FailureRow(
                paper=self._paper or None, asset=self._stage.name, key=cell.key, message=message
            )
        )


class _Replay(_Computation):
    def _stop(self, cell: Cell, error: StopRunError) -> None:
        """A response that is not stored says nothing about the other cells."""
        self._fail(cell, str(error))
