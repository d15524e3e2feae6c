"""Tables that rate the judge against labelled verdicts."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import CallIds, PaperId, Row

_Labels = Annotated[str, "Where the labels come from: gradings, or reviews (corrected verdicts)."]


@dataclass(frozen=True, kw_only=True)
class JudgeLabelRow(Row):
    """One labelled criterion beside the judge's verdict."""

    table = "judge_labels"
    labels: _Labels
    paper: PaperId
    submission: Annotated[str, "The graded submission, or the reviewed candidate."]
    criterion_id: Annotated[str, "The criterion's id in the labelled rubric."]
    text: Annotated[str, "The criterion."]
    category: Annotated[str, "Code Development, Code Execution or Result Analysis."]
    label: Annotated[str, "pass or fail, as labelled."]
    verdict: Annotated[str, "pass, fail or error, as judged."]
    reasoning: Annotated[str, "The judge's reasons, or the cause of the error."]
    call_ids: CallIds


@dataclass(frozen=True, kw_only=True)
class JudgeMetricRow(Row):
    """How well a judge agrees with labels, over the criteria of all submissions pooled."""

    table = "judge_metrics"
    labels: Annotated[str, "gradings, reviews, or JudgeEval for figures that PaperBench published."]
    judge: Annotated[str, "Who judged. The similarity judge is a weak baseline."]
    source: Annotated[str, "measured, baseline (always pass), or published (cited, not run here)."]
    category: Annotated[str, "Overall, or one kind of criterion."]
    metric: Annotated[str, "accuracy, f1 (macro, as PaperBench computes it) or kappa (Cohen's)."]
    value: Annotated[float | None, "NULL when undefined."]
    low: Annotated[float | None, "95% interval over criteria, for these submissions."] = None
    high: Annotated[float | None, "The interval's upper end."] = None
    undefined_reason: Annotated[str | None, "Why the value is NULL."] = None
    n: Annotated[int | None, "Labelled criteria that got a verdict."] = None
    n_errors: Annotated[int | None, "Labelled criteria left out for want of a verdict."] = None
    published_usd_per_paper: Annotated[float | None, "The cost that PaperBench gives."] = None
    call_ids: CallIds
