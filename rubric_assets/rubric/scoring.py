"""Shares of the score, and the score. Sums are exact, so that equal scores tie."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import Literal

from rubric_assets.errors import InputError
from rubric_assets.rubric.categories import evidence_for, with_categories
from rubric_assets.rubric.model import Rubric, Verdict

Errors = Literal["fail", "exclude"]


@dataclass(frozen=True)
class Score:
    value: float | None
    """From 0 to 1; None when nothing was judged."""
    judged_share: float
    """The share of the weight, penalties included, that got a pass or a fail."""


def exact_shares(rubric: Rubric) -> dict[str, Fraction]:
    """What each criterion adds to the score when it passes; negative for a penalty."""
    if rubric.scale == "tree":
        return _tree_shares(rubric)
    weights = {criterion.id: _exact(criterion.weight) for criterion in rubric.criteria}
    total = sum(weight for weight in weights.values() if weight > 0)
    return {id_: weight / total if total else Fraction() for id_, weight in weights.items()}


def shares(rubric: Rubric) -> dict[str, float]:
    return {id_: float(share) for id_, share in exact_shares(rubric).items()}


def importances(rubric: Rubric) -> dict[str, int]:
    """1 to 5. On other scales, the fifth of the rubric that the share ranks in.

    Equal shares get the importance of their middle rank, so an unweighted rubric is all 3.
    """
    if rubric.scale == "importance":
        return {criterion.id: int(criterion.weight) for criterion in rubric.criteria}
    sizes = {id_: abs(share) for id_, share in shares(rubric).items()}
    levels, below = {}, 0
    for size, equal in groupby(sorted(sizes.values())):
        count = len(list(equal))
        levels[size] = 1 + 5 * (2 * below + count) // (2 * len(sizes))
        below += count
    return {id_: levels[size] for id_, size in sizes.items()}


def code_only(rubric: Rubric, where: str = "the rubric") -> Rubric:
    """The criteria that code decides. In a tree, surviving siblings share their parent's weight."""
    criteria = with_categories(rubric).criteria
    kept = replace(rubric, criteria=tuple(c for c in criteria if evidence_for(c) == "code"))
    if not any(share > 0 for share in exact_shares(kept).values()):
        raise InputError(
            f"{where} has no Code Development criterion that carries weight, "
            "so there is no code-only score"
        )
    return kept


def score(rubric: Rubric, verdicts: Mapping[str, Verdict], errors: Errors = "fail") -> Score:
    """A criterion with no verdict is an error. Penalties cannot take the score below 0."""
    signed = signed_score(rubric, verdicts, errors)
    return signed if signed.value is None else replace(signed, value=max(signed.value, 0.0))


def signed_score(
    rubric: Rubric,
    verdicts: Mapping[str, Verdict],
    errors: Errors = "fail",
    partial: Mapping[str, Fraction] | None = None,
) -> Score:
    """As `score`, but below 0 where penalties outweigh the points earned.

    `partial` holds the part of its weight that a file gives to a criterion that did not pass.
    """
    every = exact_shares(rubric)
    unjudged = [s for id_, s in every.items() if verdicts.get(id_, "error") == "error"]
    total = sum(map(abs, every.values()))
    judged = total - sum(map(abs, unjudged))
    if not judged:
        return Score(None, 0.0)
    parts = [every[id_] * part for id_, part in (partial or {}).items() if id_ in every]
    earned = sum([*parts, *(s for id_, s in every.items() if verdicts.get(id_) == "pass")])
    possible = 1 - sum(s for s in unjudged if s > 0) if errors == "exclude" else 1
    return Score(float(earned / possible) if possible else None, float(judged / total))


def _exact(weight: float) -> Fraction:
    """The number as it was typed, so that 0.1 + 0.2 weighs the same as 0.3."""
    return Fraction(int(weight)) if weight == int(weight) else Fraction(str(weight))


def _tree_shares(rubric: Rubric) -> dict[str, Fraction]:
    """As in PaperBench, children that all weigh 0 score 0 while their parent keeps its weight."""
    families: defaultdict[str | None, dict[str, float]] = defaultdict(dict)
    for criterion in rubric.criteria:
        parent = None
        for branch in criterion.ancestors:
            families[parent][branch.id] = branch.weight
            parent = branch.id
        families[parent][criterion.id] = criterion.weight
    if len(families[None]) == 1 and len(families) > 1:  # the root's own weight means nothing
        families[None] = dict.fromkeys(families[None], 1)
    found: dict[str | None, Fraction] = {None: Fraction(1)}
    for parent, children in families.items():  # parents were met before their children
        total = sum(map(_exact, children.values()))
        unit = found[parent] / total if total else Fraction()
        found.update({id_: unit * _exact(weight) for id_, weight in children.items()})
    return {criterion.id: found[criterion.id] for criterion in rubric.criteria}
