"""Criteria in batches along the rubric's branches."""

from collections.abc import Sequence
from itertools import takewhile

from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.reading.sizes import tokens


def shared_ancestors(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def in_batches(queries: Sequence[Query], most: int, room: int) -> list[Sequence[Query]]:
    """As few batches as `most` allows, cut between the highest branches. Each fits `room`."""
    batches: list[Sequence[Query]] = []
    start = 0
    while len(queries) - start > most:
        left = len(queries) - start
        count = -(-left // most)
        even = start + left / count
        cut = min(
            range(len(queries) - (count - 1) * most, start + most + 1),
            key=lambda at: (
                shared_ancestors(queries[at - 1].context, queries[at].context),
                abs(at - even),
            ),
        )
        batches.append(queries[start:cut])
        start = cut
    return [part for batch in (*batches, queries[start:]) for part in _fitting(batch, room)]


def _fitting(batch: Sequence[Query], room: int) -> list[Sequence[Query]]:
    ancestors = {text for query in batch for text in query.context}
    size = sum(map(tokens, [*ancestors, *(query.text + query.quote for query in batch)]))
    if len(batch) == 1 or size <= room:
        return [batch]
    half = len(batch) // 2
    return [*_fitting(batch[:half], room), *_fitting(batch[half:], room)]
