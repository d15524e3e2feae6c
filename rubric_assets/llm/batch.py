"""Making calls through OpenAI's Batch API."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from filelock import AsyncFileLock

from rubric_assets.errors import CallError, RepliesPendingError, StopRunError
from rubric_assets.files import digest
from rubric_assets.llm.batch_job import BatchJob
from rubric_assets.llm.call import Call
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.endpoint import Endpoint
from rubric_assets.llm.journal import PROVIDER, Hold
from rubric_assets.llm.refusals import Cause, RefusalError
from rubric_assets.llm.session_state import SessionState

QUIET_S = 1.0
"""A batch is submitted when no call has joined it for so long."""
_LONGEST_POLL_S = 60
_MAX_REQUESTS = 50_000
_MAX_BYTES = 190_000_000
_SUBMISSIONS = 3
_FAILED_POLLS = 8
_PASSING = (Cause.HICCUP, Cause.BUSY, Cause.TIMEOUT)


@dataclass
class _Waiting:
    call: Call
    done: asyncio.Future[None]
    body: dict[str, Any] | None = None
    """As this process submitted it."""


class Batcher:
    def __init__(self, state: SessionState, endpoint: Endpoint, config: ModelConfig) -> None:
        self._state, self._endpoint, self._config = state, endpoint, config
        self._folder = state.store.root / "batches" / digest(endpoint.address, config.model)[:12]
        self._waiting: dict[str, _Waiting] = {}
        self._worker: asyncio.Task[None] | None = None
        self._joined = 0
        self._reached = False

    async def make(self, call: Call) -> None:
        """Return once the call's reply is in the store."""
        self._state.check()
        waiting = _Waiting(call, asyncio.get_running_loop().create_future())
        self._waiting[call.key] = waiting
        self._joined += 1
        if self._worker is None or self._worker.done():
            self._worker = self._state.start(self._work())
        await waiting.done

    async def _work(self) -> None:
        try:
            with self._state.stopping_on_error():
                await self._poll_until_done()
        except Exception as error:
            for key in list(self._waiting):
                self._resolve(key, error)

    async def _poll_until_done(self) -> None:
        started, failures = time.monotonic(), 0
        while self._waiting:
            await self._until_quiet()
            try:
                async with AsyncFileLock(self._folder / "lock"):
                    with self._endpoint.refusals():
                        await self._round()
                self._reached, failures = True, 0
            except RefusalError as refusal:
                failures += 1
                passing = refusal.cause in _PASSING or (
                    refusal.cause == Cause.UNREACHABLE and self._reached
                )
                if refusal.cause == Cause.ADDRESS:
                    where = self._endpoint.address
                    raise StopRunError(f"{where} has no Batch API; remove `batch: true`") from None
                if not passing or failures >= _FAILED_POLLS:
                    raise StopRunError(f"Batch API: {self._endpoint.explain(refusal)}") from None
            if self._waiting:
                await self._state.sleep(min((time.monotonic() - started) / 10, _LONGEST_POLL_S))

    async def _until_quiet(self) -> None:
        joined = None
        while joined != self._joined:
            joined = self._joined
            await self._state.sleep(QUIET_S)

    async def _round(self) -> None:
        """Collect what has finished, whoever submitted it; then submit what nobody has."""
        jobs = [job for job in BatchJob.all_in(self._folder) if not await self._collect(job)]
        submitted = {key for job in jobs for key in job.sent}
        for key in list(self._waiting):
            if self._state.store.has(key):
                self._resolve(key, None)
            elif key not in submitted and (failure := self._failure(key)):
                self._resolve(key, failure)
        considered = list(self._waiting)
        unsent = [self._waiting[key] for key in considered if key not in submitted]
        while unsent and (job := await self._submit(unsent, others_open=bool(jobs))):
            jobs.append(job)
            unsent = unsent[len(job.sent) :]
        if jobs and not self._state.wait_for_batches:
            pending = f"{self._config.model}: waiting for a batch; run again to collect it"
            for key in considered:
                self._resolve(key, RepliesPendingError(pending))

    async def _submit(self, unsent: list[_Waiting], others_open: bool) -> BatchJob | None:
        import openai

        self._state.check()
        client, journal, budget = self._endpoint.client, self._state.journal, self._state.budget
        lines = _lines(unsent[:_MAX_REQUESTS])
        quotes = [waiting.call.quote for waiting in unsent[: len(lines)]]
        with journal.turn():
            journal.free_the_dead()
            amounts = budget.to_hold(quotes)
            if not amounts:
                if others_open or budget.may_free_up:
                    return None
                raise budget.exhausted(quotes[0])
            taken = unsent[: len(amounts)]
            for waiting in taken:
                waiting.call.attempts += 1
            sent = [waiting.call.sent_as(waiting.body or {}) for waiting in taken]
            job = BatchJob.begin(self._folder, self._config, sent)
            usd = sum(each.estimate_usd for each in sent), sum(amounts)
            journal.hold(
                job.name, Hold(PROVIDER, PROVIDER, budget.experiment, quotes[0].kind, *usd)
            )
        try:
            await job.submit(client, b"".join(lines[: len(taken)]))
        except openai.APIError as error:
            # Otherwise the batch may exist, and the next round looks for it.
            if job.file_id is None or 400 <= getattr(error, "status_code", 0) < 500:
                with journal.turn():
                    journal.settle(job.name, 0.0)
                job.end()
            raise
        self._state.warn_once(
            job.name, f"{self._config.model}: submitted a batch of {len(sent)} calls"
        )
        return job

    async def _collect(self, job: BatchJob) -> bool:
        """True when the job is over, and what it gave is stored."""
        outcome = await job.outcome(self._endpoint.client)
        if outcome is None:
            return False
        store, journal = self._state.store, self._state.journal
        usd, overrun = 0.0, None
        for key, raw in outcome.replies.items():
            record = job.sent[key].record(job.config, raw, None)
            if not store.has(key):
                await self._state.keep(record)
            usd += record.counted_usd
            if estimate := job.sent[key].estimate_usd:
                overrun = max(overrun or 0.0, record.counted_usd / estimate)
        with journal.turn():
            journal.settle(job.name, usd, overrun)
        job.end()
        if outcome.failure:
            raise StopRunError(f"{self._config.model}: {outcome.failure}. Run again to resubmit")
        for key, refusal in outcome.refusals.items():
            if key in self._waiting:
                self._refused(self._waiting[key], refusal, job.sent[key].attempts)
        return True

    def _refused(self, waiting: _Waiting, refusal: RefusalError, attempts: int) -> None:
        """A call that is left waiting goes into the next batch."""
        key, draft = waiting.call.key, waiting.call.draft
        waiting.call.attempts = attempts
        if draft.adapt(refusal, waiting.body or draft.body()):
            return
        if refusal.cause in _PASSING and attempts < _SUBMISSIONS:
            return
        error = self._endpoint.explain(refusal)
        if not isinstance(error, CallError):
            raise error
        self._state.store.put_failure(key, str(error))
        self._resolve(key, error)

    def _failure(self, key: str) -> CallError | None:
        """If each run submitted its failures again, it would always end waiting for a batch."""
        failure = None if self._state.ask_again else self._state.store.failure(key)
        return CallError(f"{failure}. --ask-again submits it anew") if failure else None

    def _resolve(self, key: str, error: Exception | None) -> None:
        done = self._waiting.pop(key).done
        if done.cancelled():
            return
        if error:
            done.set_exception(error)
        else:
            done.set_result(None)


def _lines(unsent: list[_Waiting]) -> list[bytes]:
    """As many requests as fit in one input file."""
    lines: list[bytes] = []
    size = 0
    for waiting in unsent:
        waiting.body = waiting.call.draft.body()
        line = waiting.call.draft.batch_line(waiting.call.key)
        size += len(line)
        if lines and size > _MAX_BYTES:
            break
        lines.append(line)
    return lines
