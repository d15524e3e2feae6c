"""A sample of a rubric's criteria, by weight, and what it says about all of the weight."""

import random
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rubric_assets.metrics.intervals import share_interval
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.scoring import shares


@dataclass(frozen=True)
class Drawn:
    criterion_id: str
    stands_for: float
    """The share of the rubric's weight. A sample's add up to 1."""
    draws: int
    """How often it was drawn; 0 if it was taken outright, and stands for itself alone."""


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float
    """Of the 95% interval for the sampling alone, which is a point when nothing was left out."""


def sample(rubric: Rubric, size: int, seed: int = 0) -> list[Drawn]:
    """At most `size` criteria, in the rubric's order.

    The heaviest are taken outright. The others are laid end to end, kind by kind, and one is
    drawn from each equal stretch of their weight.
    """
    signed = shares(rubric)
    total = sum(map(abs, signed.values()))
    rest = {id_: abs(share) / total for id_, share in signed.items() if share}
    found: dict[str, Drawn] = {}
    for id_ in sorted(rest, key=lambda id_: -rest[id_]):
        free = size - len(found)
        if len(rest) > free and (free == 1 or rest[id_] * free < sum(rest.values())):
            break
        found[id_] = Drawn(id_, rest.pop(id_), 0)
    if rest:
        by_kind = sorted(with_categories(rubric).criteria, key=lambda c: str(c.category))
        pool = [criterion.id for criterion in by_kind if criterion.id in rest]
        ends, count = list(accumulate(rest[id_] for id_ in pool)), size - len(found)
        stretch, chance = ends[-1] / count, random.Random(seed)
        marks = ((n + chance.random()) * stretch for n in range(count))
        draws = Counter(pool[bisect(ends, mark, hi=len(pool) - 1)] for mark in marks)
        found |= {id_: Drawn(id_, n * stretch, n) for id_, n in draws.items()}
    return [found[criterion.id] for criterion in rubric.criteria if criterion.id in found]


def estimate_share(answers: Sequence[tuple[Drawn, bool]]) -> Share:
    """The share of the weight for which the answer is yes, with Wilson's interval on the draws."""
    whole = sum(drawn.stands_for for drawn, _ in answers)
    value = sum(drawn.stands_for for drawn, yes in answers if yes) / whole
    known = sum(drawn.stands_for for drawn, yes in answers if yes and not drawn.draws) / whole
    sampled = sum(drawn.stands_for for drawn, _ in answers if drawn.draws) / whole
    draws = [float(yes) for drawn, yes in answers for _ in range(drawn.draws)]
    low, high = share_interval(draws) or (0.0, 1.0)
    return Share(
        value, min(value, known + sampled * low), min(1.0, max(value, known + sampled * high))
    )
