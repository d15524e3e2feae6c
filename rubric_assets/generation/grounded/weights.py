"""Weight flows down from the paper: to the kinds of criterion, to its parts, then to criteria."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rubric_assets.generation.grounded.checking import Covered
from rubric_assets.rubric.categories import evidence_for
from rubric_assets.rubric.model import Criterion, Note, Rubric

MOST_CRITERIA = 100
_EXECUTION_PERCENT = 15
_WRITING_PERCENT = 10
_RESULTS_PERCENT = (15, 60)
_PART_WEIGHT = {1: 1, 2: 2, 3: 3, 4: 5, 5: 8}
_LEAST_POINTS = 0.01


def weighed(parts: Sequence[Covered], results_percent: float, notes: Sequence[Note]) -> Rubric:
    """Points that add up to 100, but for rounding. Past the limit, the lightest criteria go."""
    parts, dropped = _distinct(parts), []
    while len(criteria := _with_points(parts, results_percent)) > MOST_CRITERIA:
        lightest = min(reversed(criteria), key=lambda criterion: criterion.weight).text
        dropped.append(Note("dropped", f"Over the limit of {MOST_CRITERIA} criteria: {lightest}"))
        parts = [
            replace(part, criteria=tuple(c for c in part.criteria if c.text != lightest))
            for part in parts
        ]
    numbered = tuple(replace(c, id=f"c{n}") for n, c in enumerate(criteria, start=1))
    return Rubric(numbered, "weights", tuple(dict.fromkeys([*notes, *dropped])))


def _distinct(parts: Sequence[Covered]) -> list[Covered]:
    first: dict[str, Criterion] = {}
    return [
        replace(
            part,
            criteria=tuple(c for c in part.criteria if first.setdefault(c.text.casefold(), c) is c),
        )
        for part in parts
    ]


def _with_points(parts: Sequence[Covered], results_percent: float) -> list[Criterion]:
    least, most = _RESULTS_PERCENT
    results = min(most, max(least, results_percent))
    percent: dict[str, float] = {
        "code": 100 - _EXECUTION_PERCENT - results,
        "execution": _EXECUTION_PERCENT,
        "result": results,
        "writing": _WRITING_PERCENT,
    }
    rivals: Counter[str] = Counter()
    for part in parts:
        rivals.update({evidence_for(c): _PART_WEIGHT[part.importance] for c in part.criteria})
    present = sum(percent[category] for category in rivals)
    criteria = []
    for part in parts:
        for criterion in part.criteria:
            kind = evidence_for(criterion)
            siblings = sum(c.weight for c in part.criteria if evidence_for(c) == kind)
            share = percent[kind] / present * _PART_WEIGHT[part.importance] / rivals[kind]
            points = max(_LEAST_POINTS, round(100 * share * criterion.weight / siblings, 2))
            criteria.append(replace(criterion, weight=points, tags=(f"part:{part.name}",)))
    return criteria
