"""Waiting for a coroutine, also where an event loop is running already, as in a notebook."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def wait_for(work: Coroutine[Any, Any, _Value]) -> _Value:
    """An interrupt cancels it, as under `asyncio.run`, so that nothing goes on spending."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    task = runner.get_loop().create_task(work)

    def finish() -> _Value:
        with runner:
            return task.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(max_workers=1) as thread:
        try:
            return thread.submit(finish).result()
        finally:
            with suppress(RuntimeError):  # it has ended
                task.get_loop().call_soon_threadsafe(task.cancel)
