"""A stretch of work with models, within one experiment and one event loop."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from pydantic import BaseModel

from rubric_assets.errors import CallError, StopRunError
from rubric_assets.llm.batch import Batcher
from rubric_assets.llm.budget import Budget
from rubric_assets.llm.call import Call, Labels
from rubric_assets.llm.caller import Caller, Provider
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.dialect import Dialect
from rubric_assets.llm.endpoint import Endpoint
from rubric_assets.llm.interface import Model, Request
from rubric_assets.llm.journal import Journal
from rubric_assets.llm.local.provider import LocalProvider
from rubric_assets.llm.model import StoredModel, request_key
from rubric_assets.llm.session_state import SessionState
from rubric_assets.llm.store import Record, ResponseStore
from rubric_assets.llm.throttle import Throttle


@dataclass(frozen=True)
class _Route:
    provider: Provider
    dialect: Dialect
    make: Callable[[Call], Awaitable[None]]


class Session:
    """On leaving it, calls in flight finish and are stored, and nothing new starts.

    With `ask_again`, a request whose stored replies are all unusable is paid for anew.
    """

    def __init__(
        self,
        responses: Path,
        *,
        experiment: str,
        budget_usd: float | None = None,
        offline: bool = False,
        wait_for_batches: bool = True,
        ask_again: bool = False,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        store = ResponseStore(responses)
        budget = Budget(Journal(store), experiment, budget_usd)
        self._state = SessionState(store, budget, warn, ask_again and not offline)
        self._offline = offline
        self._wait_for_batches = wait_for_batches
        self._routes: dict[str, _Route] = {}
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        try:
            await self._state.finish()
        finally:
            for route in self._routes.values():
                await route.provider.close()

    def model(self, config: ModelConfig, *, stage: str, paper: str | None = None) -> Model:
        """`stage` and `paper` label the model's calls in the ledger."""
        name = config.model_dump_json()
        if name not in self._routes:
            self._routes[name] = self._route(config)
        route = self._routes[name]
        labels = Labels(self._state.budget.experiment, stage, paper, route.provider.address)
        obtain = partial(self._obtain, route)
        return StoredModel(config, labels, self._state, route.dialect, obtain)

    def is_stored(
        self, config: ModelConfig, request: Request, schema: type[BaseModel] | None = None
    ) -> bool:
        return self._state.store.has(request_key(config, request, schema))

    def _route(self, config: ModelConfig) -> _Route:
        state = self._state
        provider = LocalProvider(config) if config.provider == "local" else Endpoint(config)
        dialect = Dialect.expected_at(provider.address)
        if config.batch and isinstance(provider, Endpoint):
            return _Route(
                provider, dialect, Batcher(state, provider, config, self._wait_for_batches).make
            )
        throttle = Throttle(state, config, provider.address)
        return _Route(provider, dialect, Caller(state, provider, throttle).make)

    async def _obtain(self, route: _Route, call: Call) -> Record:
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
