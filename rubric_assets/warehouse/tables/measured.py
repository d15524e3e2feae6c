"""Tables of metrics and their statistics."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import PaperId, Row, RubricId

_Metric = Annotated[str, "Such as rouge1, rougeL, precision, recall, f1, pearson, spearman."]
_Threshold = Annotated[float | None, "The cosine threshold of a semantic metric."]
_Synthetic = Annotated[bool, "Computed over the damage ladder, not real candidates."]
_Low = Annotated[float | None, "Start of the 95% interval over papers; NULL without spread."]
_High = Annotated[float | None, "End of that interval."]
_PValue = Annotated[float, "Two-sided paired permutation test over papers, uncorrected."]
_Significant = Annotated[bool, "p_adjusted is at most 0.05."]
_PapersNeeded = Annotated[
    int | None,
    "Papers for an 80% chance of a significant result, if the observed difference is the true one.",
]


@dataclass(frozen=True, kw_only=True)
class MetricRow(Row):
    """One metric of one rubric against its paper's reference."""

    table = "metrics"
    paper: PaperId
    rubric_id: RubricId
    setting: Annotated[str, "As in rubrics."]
    model: Annotated[str, "As in rubrics."]
    repeat: Annotated[int, "As in rubrics."]
    metric: _Metric
    threshold: _Threshold = None
    synthetic: _Synthetic = False
    value: Annotated[float | None, "NULL when undefined."]
    undefined_reason: Annotated[str | None, "Why the value is NULL."] = None
    n: Annotated[int, "Criteria or candidates behind the value."]
    excluded: Annotated[bool, "Left out of headline means; rubrics.excluded_reason says why."]
    sample_low: Annotated[float | None, "Start of the 95% interval, if criteria were sampled."] = (
        None
    )
    sample_high: Annotated[float | None, "End of that interval."] = None


@dataclass(frozen=True, kw_only=True)
class MatchRow(Row):
    """One criterion of a rubric or of its reference, matched at the headline threshold."""

    table = "matches"
    paper: PaperId
    rubric_id: Annotated[str, "The rubric that was compared with the paper's reference."]
    side: Annotated[str, "Whose criterion this is: rubric or reference."]
    criterion_id: Annotated[str, "Joins to criteria within that side's rubric."]
    label: Annotated[str, "matched, split, merged, missed (reference) or extra (rubric)."]
    counterpart_id: Annotated[str, "Its partner on the other side, or else the nearest criterion."]
    similarity: Annotated[float, "Cosine with the counterpart."]
    paired: Annotated[bool, "The two are partners in the one-to-one matching."]


@dataclass(frozen=True, kw_only=True)
class SummaryRow(Row):
    """One metric of one setting and model, averaged over repeats and then over papers."""

    table = "summaries"
    setting: Annotated[str, "As in rubrics."]
    model: Annotated[str, "As in rubrics."]
    metric: _Metric
    threshold: _Threshold
    synthetic: _Synthetic
    mean: Annotated[float | None, "Mean over papers; NULL when no paper has a value."]
    low: _Low
    high: _High
    n_papers: Annotated[int, "Papers behind the mean."]
    n_values: Annotated[int, "Rubrics behind the mean, repeats included."]
    n_undefined: Annotated[int, "Rubrics left out because the metric is undefined for them."]
    n_excluded: Annotated[int, "Rubrics left out because they have an excluded_reason."]
    paper_sd: Annotated[float | None, "Standard deviation between papers."]
    repeat_sd: Annotated[float | None, "Pooled standard deviation between a paper's repeats."]


@dataclass(frozen=True, kw_only=True)
class ComparisonRow(Row):
    """Two settings compared on the papers that both have. Side a is the better there."""

    table = "comparisons"
    metric: _Metric
    setting_a: Annotated[str, "The better setting; for bias, the one nearer to zero."]
    model_a: Annotated[str, "Its model."]
    setting_b: Annotated[str, "The other setting."]
    model_b: Annotated[str, "Its model."]
    n_papers: Annotated[int, "Papers with a value on both sides."]
    difference: Annotated[float, "Mean of a minus b over those papers."]
    low: _Low
    high: _High
    p_value: _PValue
    p_adjusted: Annotated[float, "Holm's correction over all pairs of settings on this metric."]
    significant: _Significant
    papers_needed: _PapersNeeded


@dataclass(frozen=True, kw_only=True)
class SampleSizeRow(Row):
    """Papers needed to tell two settings apart, had each paper more candidates. Rough."""

    table = "sample_sizes"
    metric: Annotated[str, "pearson or spearman."]
    setting_a: Annotated[str, "As in comparisons."]
    model_a: Annotated[str, "As in comparisons."]
    setting_b: Annotated[str, "As in comparisons."]
    model_b: Annotated[str, "As in comparisons."]
    n_candidates: Annotated[int, "Candidates a paper: as now, twice and four times as many."]
    papers_needed: _PapersNeeded


@dataclass(frozen=True, kw_only=True)
class EffectRow(Row):
    """What one ingredient adds, from the settings of a model that differ in it alone."""

    table = "effects"
    ingredient: Annotated[str, "example, scaffold or skill."]
    model: Annotated[str, "As in rubrics."]
    metric: _Metric
    contrasts: Annotated[list[str], "The pairs of settings behind it, each 'with - without'."]
    crossed: Annotated[bool, "More than one pair. Otherwise it holds for that pair only."]
    n_papers: Annotated[int, "Papers with a value on both sides of some pair."]
    effect: Annotated[float, "Mean of with minus without, over pairs and then over papers."]
    low: _Low
    high: _High
    p_value: _PValue
    p_adjusted: Annotated[float, "Holm's correction over all effects on this metric."]
    significant: _Significant


@dataclass(frozen=True, kw_only=True)
class UnrelatedRow(Row):
    """One metric of criteria, for another paper's reference taken as the rubric."""

    table = "unrelated_metrics"
    metric: _Metric
    mean: Annotated[float, "Mean over papers, at the headline threshold."]
    n_papers: Annotated[int, "Papers behind the mean: the first 20 at most."]
