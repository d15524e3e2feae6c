"""Which criteria share enough evidence to be judged in one call."""

from collections.abc import Sequence

from rubric_assets.judging.evidence.passages import Passage

GROUP_SIZE = 12
_LEADING = 4


def essentials(evidence: Sequence[Passage]) -> tuple[Passage, ...]:
    """What a criterion brings to a group: its leading passages, and the best of each other file."""
    best = {passage.path: passage for passage in reversed(evidence)}
    return tuple(p for rank, p in enumerate(evidence) if rank < _LEADING or best[p.path] is p)


def group_by_evidence(evidence: Sequence[Sequence[Passage]], chars: int) -> list[list[int]]:
    """Groups of positions. The union of a group's evidence fits `chars`; none of it is dropped."""
    numbers: dict[Passage, int] = {}
    wanted = [{numbers.setdefault(p, len(numbers)) for p in passages} for passages in evidence]
    sizes = [len(passage.text) for passage in numbers]
    waiting = list(range(len(evidence)))
    groups = []
    while waiting:
        group = [waiting.pop(0)]
        shown = set(wanted[group[0]])
        while waiting and len(group) < GROUP_SIZE:
            added, best = min((sum(sizes[n] for n in wanted[at] - shown), at) for at in waiting)
            if not wanted[best] & shown or added + sum(sizes[n] for n in shown) > chars:
                break
            waiting.remove(best)
            group.append(best)
            shown |= wanted[best]
        groups.append(sorted(group))
    return groups
