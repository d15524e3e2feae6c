"""Retrieval beside the calls, and calls side by side without abandoning one that is paid for."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

from rubric_assets.errors import RepliesPendingError, StopRunError

Result = TypeVar("Result")


# One thread of its own: more would only take turns, and would hold up the storing of replies.
_RETRIEVAL = ThreadPoolExecutor(max_workers=1, thread_name_prefix="retrieval")


async def in_background(function: Callable[..., Result], *arguments: object) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_RETRIEVAL, function, *arguments)


async def finish_all(work: Iterable[Awaitable[Result]]) -> list[Result]:
    """As `asyncio.gather`, but an error is raised only once everything has ended."""
    results = await asyncio.gather(*work, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if errors:
        # A stop matters most, and waiting least: it must not hide a fault.
        raise min(
            errors,
            key=lambda e: (not isinstance(e, StopRunError), isinstance(e, RepliesPendingError)),
        )
    return cast("list[Result]", results)
