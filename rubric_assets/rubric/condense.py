"""A large rubric as a short 1-5 checklist, to serve as an example."""

from collections import Counter
from dataclasses import replace
from itertools import accumulate

from rubric_assets.errors import InputError
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.scoring import importances, shares


def condense(rubric: Rubric, size: int) -> Rubric:
    """At most `size` criteria, spread over the rubric as its weight is.

    They are leaves, because a branch such as "Section 4 is replicated" cannot be verified.
    Penalties and weightless criteria have no importance from 1 to 5, and are left out.
    """
    if size < 1:
        raise InputError(f"a rubric cannot be condensed to {size} criteria")
    share = shares(rubric)
    weighty = [c for c in with_categories(rubric).criteria if share[c.id] > 0]
    chosen = _spread(weighty, share, size)
    importance = importances(_ranked(rubric, chosen, share))
    uses = Counter(criterion.text for criterion in weighty)
    return Rubric(
        tuple(
            replace(
                criterion,
                text=_in_context(criterion) if uses[criterion.text] > 1 else criterion.text,
                weight=importance[criterion.id],
                ancestors=(),
            )
            for criterion in chosen
        )
    )


def _spread(criteria: list[Criterion], share: dict[str, float], size: int) -> list[Criterion]:
    """Systematic sampling in proportion to weight, which keeps the mix of categories."""
    if len(criteria) <= size:
        return criteria
    heaviest_first = sorted(criteria, key=lambda c: -share[c.id])
    rest = sum(share[c.id] for c in criteria)
    chosen: set[str] = set()
    # A criterion heavier than one step would be sampled twice, so it is taken outright.
    for criterion in heaviest_first[: size - 1]:
        if share[criterion.id] * (size - len(chosen)) < rest:
            break
        chosen.add(criterion.id)
        rest -= share[criterion.id]
    pool = sorted((c for c in criteria if c.id not in chosen), key=lambda c: str(c.category))
    ends = list(accumulate(share[c.id] for c in pool))
    step = ends[-1] / (size - len(chosen))
    mark = step / 2
    for criterion, end in zip(pool, ends, strict=True):
        if end >= mark:
            chosen.add(criterion.id)
            mark += step
    return [criterion for criterion in criteria if criterion.id in chosen]


def _ranked(rubric: Rubric, chosen: list[Criterion], share: dict[str, float]) -> Rubric:
    """What importance is taken from. Ranked among all leaves, the chosen would pile up at 5."""
    if rubric.scale == "importance":
        return rubric
    return Rubric(tuple(replace(c, weight=share[c.id], ancestors=()) for c in chosen), "weights")


def _in_context(criterion: Criterion) -> str:
    """Tells a leaf from its twins under other parents."""
    context = " > ".join(branch.text.strip() for branch in criterion.ancestors[1:][-2:])
    return f"{criterion.text.strip()} (Part of: {context})" if context else criterion.text
