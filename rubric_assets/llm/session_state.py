"""What the models of one session share."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from rubric_assets.errors import RubricsError, StopRunError
from rubric_assets.llm.budget import Budget
from rubric_assets.llm.call import Labels
from rubric_assets.llm.exchange.requests import work_name
from rubric_assets.llm.store import Record, ResponseStore

Result = TypeVar("Result")


class SessionState:
    def __init__(
        self,
        store: ResponseStore,
        budget: Budget,
        warn: Callable[[str], None],
        ask_again: bool,
        wait_for_batches: bool,
        work: str | None,
    ) -> None:
        self.store = store
        self.ask_again = ask_again
        self.wait_for_batches = wait_for_batches
        self.budget = budget
        self.journal = budget.journal
        self.shared: dict[object, Any] = {}
        """What a provider keeps for several of its models."""
        self.works: set[str] = set()
        """What the session does. Once it has run through, it has asked all that these need."""
        self.ran_through = False
        self.waiting: list[str] = []
        """For the user: the replies that are missing."""
        self._work = work
        self._warn = warn
        self._warned: set[str] = set()
        self._stop_message = ""
        self._stopped = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()
        # In the loop's own pool, a paid reply would wait behind the caller's work.
        self._writers = ThreadPoolExecutor(4, thread_name_prefix="store")

    def work_of(self, labels: Labels) -> str:
        return self._work or work_name(labels.stage, labels.paper)

    async def keep(self, record: Record) -> None:
        await asyncio.wrap_future(self._writers.submit(self.store.put, record))

    def warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self._warn(message)

    def check(self) -> None:
        """Once the run has stopped, nothing new starts."""
        if self._stopped.is_set():
            raise StopRunError(self._stop_message)

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped.wait()
        self.check()

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except StopRunError as error:
            self.stop(str(error))
            raise
        except OSError as error:
            self.stop(
                f"{self.store.root}: cannot store replies: {error.strerror or error}. "
                "Free some space or mend the folder, and run again"
            )
            raise StopRunError(self._stop_message) from error

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Work that the session waits for, even when whoever wanted it has gone."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    async def finish(self, error: BaseException | None) -> None:
        self.ran_through = not self._stopped.is_set() and isinstance(error, RubricsError | None)
        self.stop("the run has ended")
        try:
            if self._tasks:
                await asyncio.wait(self._tasks)
        finally:
            self._writers.shutdown()
            self.journal.close()

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # Or asyncio logs the errors that nobody waited for.

    def stop(self, message: str) -> None:
        self._stop_message = self._stop_message or message
        self._stopped.set()
