"""Running calls side by side without ever abandoning one that is being paid for."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar, cast

from rubric_assets.errors import StopRunError

Result = TypeVar("Result")


async def finish_all(work: Iterable[Awaitable[Result]]) -> list[Result]:
    """As `asyncio.gather`, but an error is raised only once everything has ended."""
    results = await asyncio.gather(*work, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if errors:
        raise next((error for error in errors if isinstance(error, StopRunError)), errors[0])
    return cast("list[Result]", results)
