"""A stretch of work with models, within one experiment and one event loop."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from pydantic import BaseModel

from rubric_assets.errors import CallError, RepliesPendingError, StopRunError
from rubric_assets.llm.budget import Budget
from rubric_assets.llm.call import Call, Labels
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model, Request
from rubric_assets.llm.journal import Journal
from rubric_assets.llm.model import StoredModel, request_key
from rubric_assets.llm.route import Route
from rubric_assets.llm.session_state import SessionState
from rubric_assets.llm.store import Record, ResponseStore


class Session:
    """On leaving it, calls in flight finish and are stored, and nothing new starts.

    With `ask_again`, a request whose stored replies are all unusable is paid for anew. Replies to
    a model without `base_url` are also looked for under `former_base_url`.

    What a session leaves in an exchange folder replaces what the last one left for the same
    `work`, which by default is each stage and paper that its models are labelled with.

    With `account`, the budget counts only what is spent under that name.
    """

    def __init__(
        self,
        responses: Path,
        *,
        experiment: str,
        budget_usd: float | None = None,
        account: str | None = None,
        offline: bool = False,
        wait_for_batches: bool = True,
        ask_again: bool = False,
        former_base_url: str | None = None,
        work: str | None = None,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        store = ResponseStore(responses)
        setting = "--budget" if account else "budget_usd"
        budget = Budget(Journal(store), account or experiment, budget_usd, setting)
        self._experiment = experiment
        self._state = SessionState(
            store, budget, warn, ask_again and not offline, wait_for_batches, work
        )
        self._offline = offline
        self._former_base_url = former_base_url
        self._routes: dict[str, Route] = {}
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            await self._state.finish(error)
        finally:
            for route in () if self._offline else self._routes.values():
                await route.close()
        if isinstance(error, RepliesPendingError) and self._state.waiting:
            raise RepliesPendingError("\n".join(self._state.waiting)) from None

    def stop(self, cause: str) -> None:
        """No new call starts, and those in flight finish."""
        self._state.stop(cause)

    def model(self, config: ModelConfig, *, stage: str, paper: str | None = None) -> Model:
        """`stage` and `paper` label the model's calls in the ledger."""
        name = config.model_dump_json()
        if name not in self._routes:
            self._routes[name] = config.traits.route(self._state, config)
        route = self._routes[name]
        labels = Labels(self._experiment, stage, paper, route.address)
        self._state.works.add(self._state.work_of(labels))
        obtain = partial(self._obtain, route)
        has_reply = (lambda call: False) if self._offline else route.has_reply
        return StoredModel(
            config, labels, self._state, route.dialect, obtain, has_reply, self._former(config)
        )

    def is_stored(
        self, config: ModelConfig, request: Request, schema: type[BaseModel] | None = None
    ) -> bool:
        configs = filter(None, (config, self._former(config)))
        return any(self._state.store.has(request_key(each, request, schema)) for each in configs)

    def _former(self, config: ModelConfig) -> ModelConfig | None:
        if config.base_url or not self._former_base_url:
            return None
        return config.model_copy(update={"base_url": self._former_base_url})

    async def _obtain(self, route: Route, call: Call) -> Record:
        state = self._state
        if self._offline:
            raise self._not_stored(call)
        if state.budget.limit_usd is not None and call.config.cost(0, 0) is None:
            name = call.config.model
            state.warn_once(
                f"{name} price", f"{name} has no price, so budget_usd does not limit it"
            )
        async with self._asking.setdefault(call.key, asyncio.Lock()):
            with state.stopping_on_error():
                while (record := state.store.get(call.key)) is None:
                    await route.make(call)
        return record

    def _not_stored(self, call: Call) -> Exception:
        if failure := self._state.store.failure(call.key):
            return CallError(failure)
        return StopRunError(
            f"offline, and {self._state.store.root} has no reply of {call.config.model} to a "
            f"request of {call.labels.stage}. Its inputs or parameters differ from the stored "
            "study's"
        )
