"""Computing the pending cells of a partition, and checking the result."""

import asyncio
import logging
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from rubric_assets.errors import RepliesPendingError, RubricsError, StopRunError
from rubric_assets.llm.session import Session
from rubric_assets.study.cell import Cell, Paid
from rubric_assets.study.checks import run_checks
from rubric_assets.study.saving import Partition
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import Attempt, StoredCell
from rubric_assets.warehouse.tables.provenance import FailureRow

NOT_RUN = "it has not run on the present inputs, so the results lack it"
INTERRUPTED = "the run was stopped by hand; a rerun resumes it"
# Enough to keep an endpoint busy, few enough that only some repositories are in memory.
_CELLS_AT_ONCE = 16
_SECONDS_BETWEEN_PROGRESS = 10

Say = Callable[[str], None]


def materialize(study: Study, stage: Stage, paper: str, say: Say, stopped: str = "") -> Attempt:
    """`stopped` is why no model may be called, if so. Derived rows are computed all the same."""
    address = stage.address(paper)
    with study.store.lock(address):
        study.forget(stage, paper)
        if study.is_done(stage, paper) and (done := study.attempt(stage, paper)):
            done = done.model_copy(update={"computed": 0, "stopped": ""})
            study.store.save_attempt(address, done)
            return done
        if not stopped:
            submit_batches(study, stage, paper, say)
        computation = _Computation(study, stage, paper, study.session(say), say, stopped)
        try:
            computation.run()
        finally:
            attempt = Attempt(
                state=study.state(stage, paper),
                computed=computation.computed,
                stopped=computation.stopped if computation.stopped != NOT_RUN else "",
                failures=computation.failures,
                checks=run_checks(study, stage, paper, computation.refusals),
            )
            study.store.save_attempt(address, attempt)
            study.forget(stage, paper)
    return attempt


def submit_batches(study: Study, stage: Stage, paper: str, say: Say) -> bool:
    """Hand over all that can be asked now, so that the hours of waiting overlap.

    False after a stop, which the step itself then meets and reports.
    """
    if not is_batched(study, stage):
        return True
    session = study.session(say, wait_for_batches=False, ask_again=False)
    return not _Computation(study, stage, paper, session, say).run().stopped


def preview(study: Study, stage: Stage, paper: str) -> list[FailureRow]:
    """Compute the cells that need no new call. Returns those that cannot be derived."""
    computation = _Preview(study, stage, paper, study.session(offline=True), lambda _: None)
    return computation.run().failures


def is_batched(study: Study, stage: Stage) -> bool:
    return any(study.spec.models[name].batch for name in stage.models(study.spec))


def is_deferred(study: Study, stage: Stage) -> bool:
    return any(study.spec.models[name].deferred for name in stage.models(study.spec))


class _Computation:
    def __init__(
        self, study: Study, stage: Stage, paper: str, session: Session, say: Say, stopped: str = ""
    ) -> None:
        self._study, self._stage, self._paper = study, stage, paper
        self._session, self._say, self.stopped = session, say, stopped
        self._partition = Partition(study, stage, paper)
        self._tried: set[str] = set()
        self._slots = asyncio.Semaphore(
            sys.maxsize if is_deferred(study, stage) else _CELLS_AT_ONCE
        )
        self._deriving = asyncio.Lock()  # so that cells are asked in the order of the plan
        self._last_progress = time.monotonic()
        self.computed = 0
        self.failures: list[FailureRow] = []
        self.refusals: list[Exception] = []

    def run(self) -> "_Computation":
        """In a thread, so that an interrupt, which reaches this one, drops no call in flight."""
        ended: Future[None] = Future()
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        loop = runner.get_loop()

        def work() -> None:
            try:
                with runner:
                    runner.run(self._compute_all())
                ended.set_result(None)
            except BaseException as error:
                ended.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            ended.result()
        finally:
            if not ended.done():
                self._say("Stopping once the calls in flight are stored. Ctrl-C again drops them.")
                self.stopped = INTERRUPTED
                with suppress(RuntimeError):  # it has just ended
                    loop.call_soon_threadsafe(self._session.stop, INTERRUPTED)
                ended.result()
        return self

    async def _compute_all(self) -> None:
        async with self._session:
            # A stored cell can call for another, as a draft does for its refinement.
            while cells := self._untried():
                self._tried.update(map(self._name, cells))
                await asyncio.gather(*map(self._try, cells))
                self._study.forget(self._stage, self._paper)
        self.failures.sort(key=lambda failure: failure.key)

    def _untried(self) -> list[Cell]:
        pending = self._study.pending(self._stage, self._paper)
        return [cell for cell in pending if self._name(cell) not in self._tried]

    def _name(self, cell: Cell) -> str:
        return self._study.cell_id(self._stage, self._paper, cell, None)

    async def _try(self, cell: Cell) -> None:
        async with self._slots:
            try:
                await self._compute(cell)
            except RepliesPendingError as error:
                self._fail(cell, str(error), waiting=True)
            except StopRunError as error:
                self._stop(cell, error)
            except RubricsError as error:
                self.refusals.append(error)
                self._fail(cell, str(error))
            except OSError as error:
                self._stop(cell, f"{self._study.store.folder}: cannot be written: {error}")
            except Exception as error:
                # A fault of ours on one input must not cost the other cells their calls.
                logging.getLogger(__name__).debug("%s failed", cell.key, exc_info=True)
                self._fail(cell, f"unexpected {type(error).__name__}: {error}")

    async def _compute(self, cell: Cell) -> None:
        if self.stopped == INTERRUPTED:
            raise StopRunError(INTERRUPTED)
        stored = await self._derive(cell)
        if cell.paid and self._study.is_due(stored) and self._may_ask(cell.paid, stored):
            work = await cell.paid.ask(self._session)
            if stored and not stored.unfinished and getattr(work, "has_errors", False):
                raise RubricsError("some verdicts did not come, so the earlier ones all stay")
            await asyncio.to_thread(self._partition.keep, cell, cell.paid, work)
            stored = await self._derive(cell)
        self.computed += stored is not None
        if stored and stored.failed:
            self._fail(cell, stored.unfinished)
        if time.monotonic() - self._last_progress > _SECONDS_BETWEEN_PROGRESS:
            self._last_progress = time.monotonic()
            self._say(f"{self.computed} of {len(self._tried)} done, last {cell.key}")

    async def _derive(self, cell: Cell) -> StoredCell | None:
        if cell.paid is None:  # The readers of PDFs are not safe in several threads.
            return self._partition.derive(cell)
        async with self._deriving:
            return await asyncio.to_thread(self._partition.derive, cell)

    def _may_ask(self, paid: Paid[Any], stored: StoredCell | None) -> bool:
        if self.stopped and (paid.calls_model or self.stopped == NOT_RUN):
            raise StopRunError(self.stopped)
        # Work on what is itself still to be upgraded would be paid for and then replaced.
        upgrades = stored and stored.outdated and self._study.mode.upgrade
        return not (upgrades and any(cell.outdated for cell in paid.built_on.values()))

    def _stop(self, cell: Cell, cause: object) -> None:
        self.stopped = self.stopped or str(cause)
        self._fail(cell, self.stopped)

    def _fail(self, cell: Cell, message: str, waiting: bool = False) -> None:
        place: dict[str, Any] = {"paper": self._paper or None, "asset": self._stage.name}
        self.failures.append(FailureRow(**place, key=cell.key, message=message, waiting=waiting))


class _Preview(_Computation):
    def _may_ask(self, paid: Paid[Any], stored: StoredCell | None) -> bool:
        return self._stage.writes and stored is None

    def _stop(self, cell: Cell, cause: object) -> None:
        """A reply that is not stored says nothing about the other cells."""
