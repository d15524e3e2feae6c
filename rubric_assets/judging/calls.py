"""The calls of one judging, started as their evidence is found."""

import asyncio
from typing import Self

from rubric_assets.errors import StopRunError
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.panel import Panel
from rubric_assets.judging.prompting import Case
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Request


class Calls:
    """Leaving the block waits for all that were started."""

    def __init__(self, most_waiting: int) -> None:
        self.decided: dict[Query, Judgment] = {}
        self.stopped = False
        self._slots = asyncio.Semaphore(most_waiting)
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, asyncio.CancelledError):
            for task in self._tasks:
                task.cancel()
        await finish_all(self._tasks)

    async def start(self, panel: Panel, case: Case, request: Request) -> None:
        await self._slots.acquire()
        self._tasks.append(asyncio.create_task(self._decide(panel, case, request)))

    async def _decide(self, panel: Panel, case: Case, request: Request) -> None:
        try:
            self.decided.update(zip(case.queries, await panel.decide(case, request), strict=True))
        except StopRunError:
            self.stopped = True
            raise
        finally:
            self._slots.release()
