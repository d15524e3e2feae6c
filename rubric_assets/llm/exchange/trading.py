"""One session's dealings with an exchange folder: it takes replies, and leaves requests."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rubric_assets.errors import CallError, RepliesPendingError
from rubric_assets.llm.call import Call
from rubric_assets.llm.exchange.replies import Deliveries, Delivery, mark_of, read_deliveries
from rubric_assets.llm.exchange.requests import Listing, editing, write_open
from rubric_assets.llm.journal import Hold
from rubric_assets.llm.refusals import Cause
from rubric_assets.llm.session_state import SessionState

_NAMED = 20
_FOR_GOOD = (Cause.TOO_LONG, Cause.FILTERED)


class Exchange:
    def __init__(self, state: SessionState, folder: Path) -> None:
        self._state, self._folder = state, folder
        self._open: dict[str, Call] = {}
        self._open_usd = 0.0
        self._taken: list[Delivery] = []
        self._given_up: list[Call] = []
        self._closed = False

    async def make(self, call: Call) -> None:
        """Store the call's reply if it has come."""
        self._state.check()
        if delivery := self._reply_to(call):
            await self._take(call, delivery)
            return
        error = self._deliveries.errors.get(call.key)
        if error and error.refusal and error.refusal.cause in _FOR_GOOD:
            message = f"{error.place}: {error.refusal.message}. Remove that line to ask again"
            self._state.store.put_failure(call.key, message)
            raise CallError(message)
        if call.key not in self._open:
            self._check_budget(call)
            self._open[call.key] = call
        raise RepliesPendingError(f"{call.config.model}: waiting for replies in {self._folder}")

    def has_reply(self, call: Call) -> bool:
        """Asked of a call that would otherwise be given up."""
        if self._reply_to(call) is None:
            self._given_up.append(call)
            return False
        return True

    async def close(self) -> None:
        if self._closed:  # Models may share a folder.
            return
        self._closed = True
        with editing(self._folder) as listing:
            self._list(listing)
            requests = listing.requests()
            wanted = requests.keys() - (self._deliveries.replies.keys() - self._open.keys())
            drafts = {key: call.draft for key, call in self._open.items()}
            write_open(self._folder, listing, wanted, drafts)
        problems = [*self._unusable(), *self._strays(listing.taken, requests)]
        for problem in problems[:_NAMED]:
            self._state.warn_once(problem, problem)
        if more := problems[_NAMED:]:
            self._state.warn_once(more[0], f"{self._folder}: {len(more)} more replies are not used")
        if self._open:
            self._state.waiting.append(self._summary(len(listing.written)))

    @cached_property
    def _deliveries(self) -> Deliveries:
        return read_deliveries(self._folder)

    def _reply_to(self, call: Call) -> Delivery | None:
        """Its own reply, or a new one to an earlier asking: someone has corrected that file."""
        earlier = [each.record for each in call.draft.rejected]
        replies = self._deliveries.replies
        used = {mark_of(record.raw_reply) for record in earlier}
        # A correction may lie in an earlier file while its own file repeats the mistake.
        keys = (call.key, *(record.call_id for record in earlier))
        new = (each for key in keys for each in replies.get(key, ()) if each.mark not in used)
        return next(new, None) or next(iter(replies.get(call.key, ())), None)

    async def _take(self, call: Call, delivery: Delivery) -> None:
        """It is paid for already, so no budget may refuse it."""
        journal, quote = self._state.journal, call.quote
        hold = Hold(journal.owner, "", call.labels.experiment, quote.kind, quote.estimate, 0.0)
        with journal.turn():
            if call.key in journal.holds:
                journal.free_the_dead()
            mine = call.key not in journal.holds and not self._state.store.has(call.key)
            if mine:
                journal.hold(call.key, hold)
        if not mine:
            await self._state.sleep(0.05)
            return
        call.attempts = 1
        raw = delivery.raw(with_tools=bool(call.draft.request.tools))
        record = call.sent_as(call.draft.body()).record(call.config, raw, None)
        try:
            await asyncio.shield(self._state.start(self._state.keep(record)))
            self._taken.append(delivery)
        finally:
            with journal.turn():
                journal.settle(call.key, record.counted_usd)

    def _check_budget(self, call: Call) -> None:
        budget = self._state.budget
        if budget.limit_usd is None or not call.quote.estimate:
            return
        usd = self._open_usd + call.quote.estimate
        together = replace(call.quote, estimate=usd, ceiling=usd)
        with self._state.journal.turn():
            if not budget.to_hold([together]):
                raise budget.exhausted(together)
        self._open_usd = usd

    def _list(self, listing: Listing) -> None:
        state = self._state
        works = listing.asked.setdefault(state.budget.experiment, {})
        for name in state.works if state.ran_through else ():
            works.pop(name, None)
        for key, call in self._open.items():
            asked = works.setdefault(state.work_of(call.labels), {})
            asked[key] = [each.record.call_id for each in call.draft.rejected]
        for delivery in self._taken:
            listing.taken.setdefault(delivery.custom_id, []).append(delivery.mark)

    def _unusable(self) -> Iterator[str]:
        found = self._deliveries
        for key, call in self._open.items():
            if (error := found.errors.get(key)) and error.refusal:
                yield f"{error.place}: {error.refusal.message[:300]}. The request {key} stays open"
            if call.draft.rejected:
                yield f"{self._last_problem(call)}. Correct it, or answer the new request {key}"
        for call in self._given_up:
            yield f"{self._last_problem(call)}. That was the last try, until it is corrected"
        yield from found.unreadable

    def _last_problem(self, call: Call) -> str:
        last = call.draft.rejected[-1]
        keys = [each.record.call_id for each in call.draft.rejected]
        replies = (each for key in keys[::-1] for each in self._deliveries.replies.get(key, ()))
        places = (each.place for each in replies if each.mark == mark_of(last.record.raw_reply))
        place = next(places, "A reply")
        if not any(key in place for key in keys):
            place += f" (request {keys[-1]})"
        return f"{place}: {last.problem}"

    def _strays(self, taken: dict[str, list[str]], requests: dict[str, list[str]]) -> Iterator[str]:
        awaited = set(requests).union(*requests.values())
        for key, replies in self._deliveries.replies.items():
            if key in awaited:
                continue
            if key not in taken and not self._state.store.has(key):
                for each in replies:
                    yield (
                        f"{each.place}: no open request is called {key[:64]}. "
                        "The name is mistyped, or the inputs have changed since it was written"
                    )
                continue
            unseen = list(taken.get(key) or [replies[0].mark])
            for each in replies:
                if each.mark in unseen:
                    unseen.remove(each.mark)
                else:
                    yield f"{each.place}: not used, as {key} already has its reply"

    def _summary(self, in_folder: int) -> str:
        count, folder = len(self._open), self._folder
        missing = "1 reply is missing" if count == 1 else f"{count} replies are missing"
        others = f", with {in_folder - count} of other work" if in_folder > count else ""
        return (
            f"{missing}. The requests are in {folder / 'requests'} and requests.jsonl{others}. "
            f"Put the replies in {folder / 'replies'}, and run again"
        )
