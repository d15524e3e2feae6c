"""Tables of the further judges, and of how all judges compare."""

from dataclasses import dataclass, fields
from typing import Annotated

from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.row import (
    CallIds,
    CandidateName,
    CriterionId,
    Method,
    PaperId,
    Row,
    RubricId,
)

HEADLINE_JUDGE = "judge"
_Name = Annotated[str, "Its name under `judges`, or 'judge' for that of the headline tables."]
_Bound = Annotated[float | None, "An end of the 95% interval of the column before."]


@dataclass(frozen=True, kw_only=True)
class JudgeVerdictRow(Row):
    """One criterion as a further judge judged it. The headline judge's are in judgments."""

    table = "judge_verdicts"
    judge_name: _Name
    paper: PaperId
    rubric_id: RubricId
    candidate: CandidateName
    criterion_id: CriterionId
    verdict: Annotated[str, "As in judgments. Reviews do not correct it."]
    finding: Annotated[str | None, "As in judgments."]
    reasoning: Annotated[str, "As in judgments."]
    call_ids: CallIds


@dataclass(frozen=True, kw_only=True)
class JudgeScoreRow(Row):
    """A score by each of several judges, before any review."""

    table = "judge_scores"
    judge_name: _Name
    paper: PaperId
    rubric_id: RubricId
    candidate: CandidateName
    judge: Annotated[str, "The model that judged."]
    score: Annotated[float | None, "As in scores."]
    judged_share: Annotated[float, "As in scores."]
    method: Method
    call_ids: CallIds

    @classmethod
    def of(cls, judge_name: str, score: ScoreRow) -> "JudgeScoreRow":
        shared = {field.name: getattr(score, field.name) for field in fields(cls)[1:]}
        return cls(judge_name=judge_name, **shared)


@dataclass(frozen=True, kw_only=True)
class JudgeAgreementRow(Row):
    """Two judges, on the criteria and scores that both have."""

    table = "judge_agreement"
    judge_a: _Name
    judge_b: _Name
    n_verdicts: Annotated[int, "Criteria to which both gave a pass or a fail."]
    agreement: Annotated[float | None, "Share of them with the same verdict."]
    kappa: Annotated[float | None, "Cohen's kappa; NULL when all verdicts are the same."]
    kappa_low: _Bound
    kappa_high: _Bound
    n_scores: Annotated[int, "Pairs of rubric and candidate that both scored."]
    score_difference: Annotated[float | None, "Mean of judge_a's score minus judge_b's."]
    score_distance: Annotated[float | None, "Mean absolute difference of the scores."]
    ranking_tau: Annotated[
        float | None, "Kendall's tau-b on the settings that both rank; 1 is the same order."
    ]
    same_best: Annotated[bool | None, "Of those settings, both rank the same first."]


@dataclass(frozen=True, kw_only=True)
class JudgeRankingRow(Row):
    """A setting's correlation with the reference, when this judge gives both sides' scores."""

    table = "judge_rankings"
    judge_name: _Name
    setting: Annotated[str, "As in rubrics."]
    model: Annotated[str, "As in rubrics."]
    pearson: Annotated[float, "Mean over the papers on which each judge of the setting has one."]
    low: _Bound
    high: _Bound
    n_papers: Annotated[int, "Papers behind the mean."]
    rank: Annotated[int, "1 is the highest; ties share a rank."]
