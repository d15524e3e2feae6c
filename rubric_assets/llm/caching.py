"""Ordering calls so that they meet a provider's prompt cache."""

import asyncio
from collections.abc import Awaitable, Callable

from rubric_assets.llm.call import Call


def first_alone(make: Callable[[Call], Awaitable[None]]) -> Callable[[Call], Awaitable[None]]:
    """Calls with one long prefix wait for the first, or each would pay to write it to the cache."""
    written: dict[str, asyncio.Event] = {}

    async def make_in_turn(call: Call) -> None:
        prefix = call.draft.prefix_key
        if prefix is None:
            await make(call)
        elif prefix in written:
            await written[prefix].wait()
            await make(call)
        else:
            written[prefix] = asyncio.Event()
            try:
                await make(call)
            finally:
                written[prefix].set()

    return make_in_turn
