"""Judging a good repository and its variants under one rubric."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from rubric_assets.corpus.paper import Paper
from rubric_assets.judging.changes import Earlier
from rubric_assets.judging.concurrency import finish_all, in_background
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.rubric.model import Rubric, Verdict
from rubric_assets.rubric.scoring import exact_shares, score
from rubric_assets.trust.rejudging import Rejudging, plan_rejudging
from rubric_assets.trust.variants.deriving import Variant, Variants

Verdicts = Mapping[str, Verdict]


@dataclass(frozen=True)
class Comparison:
    """A variant beside the original, on the criteria that got a verdict on both."""

    original_score: float | None
    score: float | None
    judged_share: float
    worse: list[str]
    better: list[str]

    @property
    def loss(self) -> float | None:
        if self.original_score is None or self.score is None:
            return None
        return self.original_score - self.score


@dataclass(frozen=True)
class Trial:
    rubric: Rubric
    original: Sequence[Judgment]
    variants: Sequence[tuple[Variant, Sequence[Judgment]]]
    n_not_asked: Mapping[str, int] = field(default_factory=dict)
    """By variant: criteria that kept their verdict although their evidence changed."""

    def compare(self, judgments: Sequence[Judgment]) -> Comparison:
        before, after = judged_on_all([self.original, judgments])
        original, changed = (score(self.rubric, side, "exclude") for side in (before, after))
        shares = exact_shares(self.rubric)
        gains = {
            id_: shares[id_] * ((after[id_] == "pass") - (before[id_] == "pass")) for id_ in after
        }
        return Comparison(
            original.value,
            changed.value,
            changed.judged_share,
            worse=[id_ for id_, gain in gains.items() if gain < 0],
            better=[id_ for id_, gain in gains.items() if gain > 0],
        )


def judged_on_all(sides: Sequence[Sequence[Judgment]]) -> list[Verdicts]:
    """Without the criteria that any side has no verdict for: an error is no sign of damage."""
    errors = {j.criterion_id for side in sides for j in side if j.verdict == "error"}
    return [{j.criterion_id: j.verdict for j in s if j.criterion_id not in errors} for s in sides]


async def run_trial(
    judge: Judge,
    rubric: Rubric,
    variants: Variants,
    paper: Paper | None,
    *,
    exact: bool = False,
    together: bool = False,
    earlier: Earlier | None = None,
) -> Trial:
    """`together` asks about all variants at once, for deferred calls, at the price of memory."""
    base = variants.original
    original = await judge.judge(rubric, base, paper, earlier=earlier)
    if all(judgment.verdict == "error" for judgment in original):
        return Trial(rubric, original, [])  # No variant could be compared, so none is paid for.
    plans = await in_background(
        partial(plan_rejudging, judge, rubric, variants, paper, original, exact=exact)
    )

    async def judge_again(plan: Rejudging) -> list[Judgment]:
        asked = await judge.judge(plan.asked, plan.variant.of(base), paper, base=base)
        fresh = {judgment.criterion_id: judgment for judgment in asked}
        return [fresh.get(judgment.criterion_id, judgment) for judgment in original]

    calls = map(judge_again, plans)
    judged = await finish_all(calls) if together else [await call for call in calls]
    not_asked = {plan.variant.name: plan.n_not_asked for plan in plans}
    return Trial(rubric, original, list(zip(variants.made, judged, strict=True)), not_asked)
