"""Making calls through a provider's batches."""

import asyncio
import math
import re
import time
from dataclasses import dataclass, replace
from typing import Any

from filelock import AsyncFileLock

from rubric_assets.errors import CallError, RepliesPendingError, StopRunError
from rubric_assets.files import digest, write_atomic
from rubric_assets.llm.batch_job import BatchJob, Outcome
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
_SUBMISSIONS = 3
_FAILED_POLLS = 8
_PASSING = (Cause.HICCUP, Cause.BUSY, Cause.TIMEOUT, Cause.DROPPED)
_QUEUE_IS_FULL = re.compile(r"enqueued.token|token_limit_exceeded", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"limit(?::| of| is) ?(\d[\d,]*)", re.IGNORECASE)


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
        self._limit_file = self._folder / "queue_limit.txt"
        """Once the provider's queue was full: the tokens that one batch may have."""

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
        begun = BatchJob.all_in(self._folder)
        jobs = [job for job in begun if not await self._collect(job, alone=len(begun) == 1)]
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
            unsent = [waiting for waiting in unsent if waiting.call.key not in job.sent]
        if not jobs and not unsent:
            self._limit_file.unlink(missing_ok=True)  # An account's limit grows.
        if jobs and not self._state.wait_for_batches:
            pending = f"{self._config.model}: waiting for a batch; run again to collect it"
            for key in considered:
                self._resolve(key, RepliesPendingError(pending))

    async def _submit(self, unsent: list[_Waiting], others_open: bool) -> BatchJob | None:
        self._state.check()
        if others_open and self._queue_limit:
            return None
        journal, budget, texts = self._state.journal, self._state.budget, self._state.store.texts
        self._endpoint.check()  # A missing key stops the run before money is set aside.
        unsent, lines = self._next_batch(unsent)
        quotes = [waiting.call.quote for waiting in unsent]
        sendable = []
        for waiting in unsent:
            each = waiting.call.sent_as(waiting.body or {})
            outline = each.request and texts.outline(each.request)
            sendable.append(replace(each, request=outline, attempts=each.attempts + 1))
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
            sent = sendable[: len(taken)]
            job = BatchJob.begin(self._folder, self._config, sent)
            usd = sum(each.estimate_usd for each in sent), sum(amounts)
            journal.hold(
                job.name, Hold(PROVIDER, PROVIDER, budget.experiment, quotes[0].kind, *usd)
            )
        try:
            with self._endpoint.refusals():
                await self._endpoint.submit(job, lines[: len(taken)])
        except RefusalError as refusal:
            # Otherwise the batch may exist, and the next round looks for it.
            if not job.may_exist or 400 <= (refusal.status or 0) < 500:
                with journal.turn():
                    journal.settle(job.name, 0.0)
                job.end()
                if self._shrinks(job, refusal.message, alone=not others_open):
                    return None
            raise
        self._state.warn_once(
            job.name, f"{self._config.model}: submitted a batch of {len(sent)} calls"
        )
        return job

    def _next_batch(self, unsent: list[_Waiting]) -> tuple[list[_Waiting], list[bytes]]:
        """As many requests of one API as the provider takes at once, and their lines."""
        taken: list[_Waiting] = []
        lines: list[bytes] = []
        size, room = 0, self._queue_limit or math.inf
        for waiting in unsent[:_MAX_REQUESTS]:
            call = waiting.call
            waiting.body = call.draft.body()
            if taken and call.draft.api != taken[0].call.draft.api:
                continue
            line = self._endpoint.batch_line(call.key, call.draft, waiting.body)
            size, room = size + len(line), room - call.input_tokens
            if taken and (size > self._endpoint.batch_bytes or room < 0):
                break
            taken.append(waiting)
            lines.append(line)
        return taken, lines

    @property
    def _queue_limit(self) -> int | None:
        text = self._limit_file.read_text() if self._limit_file.exists() else ""
        return int(text) if text.isdigit() else None

    def _shrinks(self, job: BatchJob, failure: str, alone: bool) -> bool:
        """If the job failed for a full queue, later ones are smaller and go one after another."""
        if not _QUEUE_IS_FULL.search(failure) or (alone and len(job.sent) == 1):
            return False
        stated = _STATED_LIMIT.search(failure)
        # Our count of tokens is an estimate.
        limit = int(0.8 * int(stated[1].replace(",", ""))) if stated else job.input_tokens
        if alone and limit >= job.input_tokens:
            limit = job.input_tokens // 2
        write_atomic(self._limit_file, str(max(1, limit)))
        for key in job.sent.keys() & self._waiting.keys():
            self._waiting[key].call.attempts = job.sent[key].attempts - 1
        name = self._config.model
        self._state.warn_once(
            f"{name} queue", f"{name}: the queue is full, so smaller batches go one after another"
        )
        return True

    async def _outcome(self, job: BatchJob) -> Outcome | None:
        with self._endpoint.refusals():
            if not job.batch_id and job.may_exist and (found := await self._endpoint.find(job)):
                job.note(batch_id=found)
        if not job.batch_id:
            return Outcome()
        try:
            with self._endpoint.refusals():
                return await self._endpoint.outcome(job, job.batch_id)
        except RefusalError as refusal:
            if refusal.status != 404:
                raise
            # The key may be another account's. Forgetting the batch would then pay for it twice.
            gone = f"batch {job.batch_id} is unknown; if it is gone for good, delete {job.path}"
            raise RefusalError(Cause.REJECTED, gone) from None

    async def _collect(self, job: BatchJob, alone: bool) -> bool:
        """True when the job is over, and what it gave is stored."""
        outcome = await self._outcome(job)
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
            if self._shrinks(job, outcome.failure, alone):
                return True
            raise StopRunError(f"{self._config.model}: {outcome.failure}. Run again to resubmit")
        refused = {key: self._waiting[key] for key in outcome.refusals if key in self._waiting}
        for waiting in refused.values():
            # As an earlier process sent them, before the first refusal teaches the dialect.
            waiting.body = waiting.body or waiting.call.draft.body()
        for key, waiting in refused.items():
            self._refused(waiting, outcome.refusals[key], job.sent[key].attempts)
        return True

    def _refused(self, waiting: _Waiting, refusal: RefusalError, attempts: int) -> None:
        """A call that is left waiting goes into the next batch."""
        key, draft = waiting.call.key, waiting.call.draft
        waiting.call.attempts = attempts
        if draft.adapt(refusal):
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
