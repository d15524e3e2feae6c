"""The way into one model: concurrency, per-minute limits and the budget, over all processes."""

import asyncio
import errno
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from rubric_assets.files import digest
from rubric_assets.llm.call import Call
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.journal import Hold
from rubric_assets.llm.refusals import LONGEST_WAIT_S
from rubric_assets.llm.session_state import SessionState

_POLL_S = 0.05
_ROOM_PER_REPLY = 64 * 1024


class Throttle:
    def __init__(self, state: SessionState, config: ModelConfig, address: str) -> None:
        self._state, self._journal, self._config = state, state.journal, config
        self._name = digest(address, config.model)[:12]
        # Only the first in each queue looks at the journal, however many calls wait.
        self._entering, self._pacing = asyncio.Lock(), asyncio.Lock()
        # Second askings go first: what they teach spares the waiting calls the same mistake.
        self._entering_again = asyncio.Lock()
        self._waiting_again = 0  # Counted, as the lock is free while it passes to the next.
        self._changed, self._answered = asyncio.Event(), asyncio.Event()
        self._mine = self._sending = 0
        self._window = float(config.concurrency)
        self._slowed_at = self._checked_on_others_at = 0.0

    async def enter(self, call: Call) -> bool:
        """Wait until the call may start. False if someone else has made it meanwhile."""
        while True:
            self._waiting_again += call.again
            try:
                async with self._entering_again if call.again else self._entering:
                    entered = await self._wait_for_room(call)
            finally:
                self._waiting_again -= call.again
            if entered or self._state.store.has(call.key):
                return entered
            await self._state.sleep(4 * _POLL_S)

    def leave(self, call: Call, usd: float | None) -> None:
        """`usd` is None when no reply came."""
        self._mine -= 1
        self._changed.set()
        estimate = call.quote.estimate
        with self._journal.turn():
            overrun = usd / estimate if usd and estimate else None
            self._journal.settle(call.key, (usd or 0.0) + call.unanswered * estimate, overrun)

    @asynccontextmanager
    async def attempt(self, call: Call) -> AsyncIterator[None]:
        async with self._pacing:
            while self._sending >= int(self._window):
                self._answered.clear()
                await self._answered.wait()
            while (delay := self._take_start(call)) > 0:
                await self._state.sleep(delay)
        self._state.check()
        self._sending += 1
        try:
            yield
            self._window = min(self._config.concurrency, self._window + 2 / self._window)
        finally:
            self._sending -= 1
            self._answered.set()

    def slow_down(self, wait_s: float, sent_at: float) -> None:
        """Everyone waits, and this process sends half as many at once until replies come again."""
        if sent_at > self._slowed_at:
            self._window, self._slowed_at = max(1.0, self._window / 2), time.monotonic()
        with self._journal.turn():
            self._journal.pause(self._name, time.time() + wait_s)

    async def _wait_for_room(self, call: Call) -> bool:
        while True:
            self._state.check()
            self._changed.clear()
            its_turn = call.again or not self._waiting_again
            if its_turn and self._mine < self._config.concurrency:
                with self._journal.turn():
                    self._check_on_others()
                    if call.key in self._journal.holds or self._state.store.has(call.key):
                        return False
                    if self._hold(call):
                        return True
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_S):
                    await self._changed.wait()

    def _check_on_others(self) -> None:
        if time.monotonic() - self._checked_on_others_at > 0.5:
            self._journal.free_the_dead()
            self._checked_on_others_at = time.monotonic()

    def _hold(self, call: Call) -> bool:
        journal, budget, quote = self._journal, self._state.budget, call.quote
        if journal.in_flight[self._name] >= self._config.concurrency:
            return False
        if shutil.disk_usage(self._state.store.root).free < _ROOM_PER_REPLY * (
            len(journal.holds) + 1
        ):
            raise OSError(errno.ENOSPC, "the disk is full")
        amounts = budget.to_hold([quote])
        if not amounts:
            if budget.may_free_up:
                return False
            raise budget.exhausted(quote)
        hold = Hold(
            journal.owner, self._name, budget.experiment, quote.kind, quote.estimate, *amounts
        )
        journal.hold(call.key, hold)
        self._mine += 1
        self._changed.set()  # The first of the other queue may be next.
        return True

    def _take_start(self, call: Call) -> float:
        """Seconds still to wait. Calls are spaced evenly, as providers count parts of minutes."""
        config, journal = self._config, self._journal
        tokens = call.input_tokens + (config.output_limit or call.draft.request.reply_tokens)
        spacing = max(
            60 / config.requests_per_minute if config.requests_per_minute else 0,
            60 * tokens / config.tokens_per_minute if config.tokens_per_minute else 0,
        )
        if not spacing:
            return journal.paused_until.get(self._name, 0.0) - time.time()
        with journal.turn():
            delay = journal.paused_until.get(self._name, 0.0) - time.time()
            if delay <= 0:
                journal.pause(self._name, time.time() + min(spacing, LONGEST_WAIT_S))
        return delay
