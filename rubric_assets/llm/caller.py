"""Making a call now: entering its throttle, trying again where that may help, storing the reply."""

import asyncio
import random
import time
from collections import Counter
from typing import Any, Protocol

from rubric_assets.errors import CallError, RubricsError, StopRunError
from rubric_assets.llm.call import Call
from rubric_assets.llm.interface import Request
from rubric_assets.llm.refusals import LONGEST_WAIT_S, Cause, RefusalError
from rubric_assets.llm.session_state import SessionState
from rubric_assets.llm.store import Record
from rubric_assets.llm.throttle import Throttle

_TRIES = {Cause.HICCUP: 4, Cause.DROPPED: 4, Cause.TIMEOUT: 2, Cause.UNREACHABLE: 3, Cause.BUSY: 20}
_TRIES_WHILE_RESTARTING = 8
_MAYBE_THIS_REQUEST = (Cause.FORBIDDEN, Cause.REJECTED)
"""These stop the run only while no other request has passed."""
_FIRST_WAIT_S = 0.25
_LONGEST_BACKOFF_S = 30
_FAILURES_IN_A_ROW = 25


class Connection(Protocol):
    address: str

    async def send(self, body: dict[str, Any], request: Request) -> str: ...

    def explain(self, refusal: RefusalError) -> RubricsError: ...

    async def close(self) -> None: ...


class Caller:
    def __init__(self, state: SessionState, connection: Connection, throttle: Throttle) -> None:
        self._state, self._connection, self._throttle = state, connection, throttle
        self._replies = self._failures_in_a_row = 0
        self._busy_since: float | None = None

    async def make(self, call: Call) -> None:
        """Return once the call's reply is in the store."""
        if await self._throttle.enter(call):
            await asyncio.shield(self._state.start(self._pay(call)))

    async def _pay(self, call: Call) -> None:
        usd = None
        with self._state.stopping_on_error():
            try:
                record = await self._send_until_answered(call)
                usd = record.counted_usd
                await self._state.keep(record)
            finally:
                self._throttle.leave(call, usd)

    async def _send_until_answered(self, call: Call) -> Record:
        refusals: Counter[Cause] = Counter()
        replies_before = self._replies
        while True:
            try:
                async with self._throttle.attempt(call):
                    body, sent_at = call.draft.body(), time.monotonic()
                    call.attempts += 1
                    raw = await self._connection.send(body, call.draft.request)
            except RefusalError as refusal:
                if call.draft.adapt(refusal):
                    continue
                refusals[refusal.cause] += 1
                call.unanswered = refusals[Cause.TIMEOUT] + refusals[Cause.DROPPED]
                if refusals[refusal.cause] >= self._tries(refusal.cause):
                    raise self._give_up(call, refusal, self._replies > replies_before) from None
                await self._wait(refusal, refusals[refusal.cause], sent_at)
            else:
                self._replies += 1
                self._failures_in_a_row, self._busy_since = 0, None
                return call.sent_as(body).record(call.config, raw, time.monotonic() - sent_at)

    def _tries(self, cause: Cause) -> int:
        if cause == Cause.UNREACHABLE and self._replies:
            return _TRIES_WHILE_RESTARTING
        return _TRIES.get(cause, 1)

    async def _wait(self, refusal: RefusalError, times: int, sent_at: float) -> None:
        backoff = min(_FIRST_WAIT_S * 2 ** (times - 1), _LONGEST_BACKOFF_S)
        if refusal.cause != Cause.BUSY:
            await self._state.sleep(backoff * random.uniform(0.75, 1.25))
            return
        self._busy_since = self._busy_since or sent_at
        if sent_at - self._busy_since > LONGEST_WAIT_S:
            error = self._connection.explain(refusal)
            raise StopRunError(f"{error}. Nothing has passed for ten minutes; run again later")
        address = self._connection.address
        self._state.warn_once(f"{address} busy", f"{address} limits our rate, so calls slow down")
        # Even a server that keeps saying "at once" is given more and more time.
        wait_s = backoff if refusal.wait_s is None else max(refusal.wait_s, backoff / 8)
        self._throttle.slow_down(wait_s, sent_at)

    def _give_up(self, call: Call, refusal: RefusalError, others_answered: bool) -> RubricsError:
        error = self._connection.explain(refusal)
        failed_before = self._state.store.failure(call.key) is not None
        if refusal.cause in _MAYBE_THIS_REQUEST and (self._replies or failed_before):
            error = CallError(str(error))
        if not isinstance(error, CallError):
            return error
        # Requests that failed in an earlier run say nothing about the endpoint today.
        if not others_answered and not failed_before:
            self._failures_in_a_row += 1
        self._state.store.put_failure(call.key, str(error))
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            return StopRunError(
                f"{_FAILURES_IN_A_ROW} calls in a row failed. The last: {error}. "
                "Once the endpoint works, run again to resume"
            )
        return error
