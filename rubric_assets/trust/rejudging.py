"""Which criteria are judged again on each variant.

The judge that reads the repository keeps the verdicts that a change cannot affect. With passages:
in a large repository a change reaches the evidence of few criteria, and all of those are asked.
In a small one each criterion is shown much of the code. There the allowance goes to the criteria
for which the change ranks highest, and the others keep their verdict.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.changes import Earlier, file_marks, unaffected
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.prompting import Case
from rubric_assets.judging.verdicts import Citation, Judgment
from rubric_assets.rubric.model import Rubric
from rubric_assets.trust.variants.deriving import Variant, Variants

JUDGINGS_PER_CHANGE = 5 / 20
_UNCHANGED = math.inf
_FREE = -1


@dataclass(frozen=True)
class Rejudging:
    variant: Variant
    asked: Rubric
    """The other criteria keep their verdict on the original."""
    n_not_asked: int = 0
    """Of those others, how many have evidence that changed."""


def plan_rejudging(
    judge: Judge,
    rubric: Rubric,
    variants: Variants,
    paper: Paper | None,
    original: Sequence[Judgment] = (),
    *,
    exact: bool = False,
) -> list[Rejudging]:
    """Without the `original` verdicts, as when pricing, nothing is known of their citations."""
    if not judge.options.voters:
        return [Rejudging(variant, rubric) for variant in variants.made]
    base = variants.original
    if judge.reuses_verdicts:
        earlier = Earlier(() if exact else original, file_marks(base))
        return [_of_affected(rubric, variant, base, earlier) for variant in variants.made]
    before = judge.cases(rubric, base, paper)
    citations = [judgment.citations for judgment in original] or [()] * len(before)
    ranks = [
        list(map(_rank, before, judge.cases(rubric, variant.of(base), paper, base=base), citations))
        for variant in variants.made
    ]
    singles = [row for row, variant in zip(ranks, variants.made, strict=True) if not variant.rung]
    # Criteria that are the same question share their call.
    calls = {case: position for position, case in enumerate(before) if case}.values()
    allowance = math.inf if exact else JUDGINGS_PER_CHANGE * len(singles) * len(calls)
    depth = _affordable_depth((row[position] for row in singles for position in calls), allowance)
    return [
        _rejudging(judge, rubric, variant, row, math.inf if variant.rung else depth)
        for variant, row in zip(variants.made, ranks, strict=True)
    ]


def _of_affected(rubric: Rubric, variant: Variant, base: Repository, earlier: Earlier) -> Rejudging:
    kept = unaffected(rubric, variant.of(base), earlier) if earlier.judgments else {}
    asked = tuple(criterion for criterion in rubric.criteria if criterion.id not in kept)
    return Rejudging(variant, replace(rubric, criteria=asked), len(kept))


def _rank(before: Case | None, after: Case | None, citations: Sequence[Citation]) -> float:
    """How far down the evidence the first difference lies. What the judge cited is at the top."""
    if after is None:
        return _FREE
    if before is None or before.queries != after.queries:
        return 0
    old, new = ({passage.content for passage in case.evidence} for case in (before, after))
    lost = [(rank, p) for rank, p in enumerate(before.evidence) if p.content not in new]
    if any(
        cited.path == p.path and cited.start_line <= p.end_line and p.start_line <= cited.end_line
        for _, p in lost
        for cited in citations
    ):
        return 0
    gained = [(rank, p) for rank, p in enumerate(after.evidence) if p.content not in old]
    return min((rank for rank, _ in (*lost, *gained)), default=_UNCHANGED)


def _affordable_depth(ranks: Iterable[float], allowance: float) -> float:
    """The first rank that is not asked. A rank is asked on all variants or on none."""
    calls = 0
    for rank, count in sorted(Counter(ranks).items()):
        calls += count * (_FREE < rank < _UNCHANGED)
        if calls > allowance and rank > 0:
            return rank
    return math.inf


def _rejudging(
    judge: Judge, rubric: Rubric, variant: Variant, ranks: Sequence[float], depth: float
) -> Rejudging:
    # A second look may find the change, and the first one is stored.
    looks_further = judge.options.more_evidence
    asked = [
        criterion
        for criterion, rank in zip(rubric.criteria, ranks, strict=True)
        if rank < depth or (rank == _UNCHANGED and looks_further)
    ]
    not_asked = sum(depth <= rank < _UNCHANGED for rank in ranks)
    return Rejudging(variant, replace(rubric, criteria=tuple(asked)), not_asked)
