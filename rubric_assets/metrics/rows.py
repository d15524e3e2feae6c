"""The metrics as rows of the warehouse."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from rubric_assets.embedding import Embedder
from rubric_assets.measures import METRICS, measure
from rubric_assets.measures.lexical import Wording
from rubric_assets.measures.metric import Undefined
from rubric_assets.measures.scores import CORRELATIONS, ScorePairs
from rubric_assets.measures.semantic import Matching
from rubric_assets.metrics.comparisons import comparison_rows, effect_rows, find_contrasts
from rubric_assets.metrics.intervals import mean_interval, share_interval
from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.sample_sizes import leave_one_out, sample_size_rows
from rubric_assets.metrics.series import Arm, MetricKey, Series, collect, deviation, ranked_score
from rubric_assets.rubric.model import Rubric
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.measured import MatchRow, MetricRow, SummaryRow
from rubric_assets.warehouse.tables.row import Row
from rubric_assets.warehouse.tables.written import RubricRow


def intrinsic_rows(
    subject: RubricRow,
    rubric: Rubric,
    reference: Rubric,
    embedder: Embedder,
    options: MetricOptions,
) -> list[Row]:
    """How the criteria compare with the reference's. A baseline has none, so gets no rows."""
    if not rubric.criteria or not reference.criteria:
        return []
    n = len(rubric.criteria)
    rows: list[Row] = []
    rows += metric_rows(subject, measure("words", Wording(rubric, reference)), n)
    matching = Matching(rubric, reference, embedder)
    for threshold in options.thresholds:
        values = measure("cosines", matching.overlap(threshold))
        rows += metric_rows(subject, values, n, threshold=threshold)
    return rows + [
        MatchRow(paper=subject.paper, rubric_id=subject.rubric_id, **vars(match))
        for match in matching.matches(options.headline_threshold)
    ]


def extrinsic_rows(
    subject: RubricRow,
    scores: Sequence[ScoreRow],
    reference_scores: Sequence[ScoreRow],
    min_judged: float = 0,
) -> list[Row]:
    """How the scores compare with the reference's, for real and synthetic candidates apart."""
    rows: list[Row] = []
    for synthetic in sorted({row.synthetic for row in (*scores, *reference_scores)}):
        ours, theirs = (
            {
                r.candidate: score
                for r in side
                if r.synthetic == synthetic and (score := ranked_score(r, min_judged)) is not None
            }
            for side in (scores, reference_scores)
        )
        names = sorted(ours.keys() & theirs.keys())
        pairs = ScorePairs([ours[name] for name in names], [theirs[name] for name in names])
        rows += metric_rows(subject, measure("scores", pairs), len(names), synthetic=synthetic)
    return rows


def summary_rows(
    rubrics: Sequence[RubricRow],
    metrics: Sequence[MetricRow],
    scores: Sequence[ScoreRow],
    options: MetricOptions,
    families: Mapping[str, object] | None = None,
) -> list[Row]:
    """Means and intervals of every metric of an experiment, and tests of the headline ones.

    `families` is by setting. Effects are taken within a family.
    """
    rows: list[Row] = []
    scores = [row for row in scores if ranked_score(row, options.min_judged) is not None]
    contrasts = find_contrasts(rubrics, families or {})
    for key, arms in collect(metrics).items():
        rows += [_summary_row(key, arm, series) for arm, series in arms.items()]
        if key.synthetic or key.threshold not in (None, options.headline_threshold):
            continue
        comparisons = comparison_rows(key.metric, arms)
        rows += [*comparisons, *effect_rows(key.metric, arms, contrasts)]
        if key.metric in CORRELATIONS:
            left_out = leave_one_out(key.metric, rubrics, scores)
            rows += sample_size_rows(comparisons, arms, left_out)
    return rows


def metric_rows(
    subject: RubricRow,
    values: Mapping[str, float | Undefined],
    n: int,
    *,
    threshold: float | None = None,
    synthetic: bool = False,
) -> list[MetricRow]:
    return [
        MetricRow(
            paper=subject.paper,
            rubric_id=subject.rubric_id,
            setting=subject.setting,
            model=subject.model,
            repeat=subject.repeat,
            metric=metric,
            threshold=threshold,
            synthetic=synthetic,
            value=None if isinstance(value, Undefined) else value,
            undefined_reason=value.reason if isinstance(value, Undefined) else None,
            n=n,
            excluded=subject.excluded_reason is not None,
        )
        for metric, value in values.items()
    ]


def _summary_row(key: MetricKey, arm: Arm, series: Series) -> SummaryRow:
    values = list(series.by_paper.values())
    if METRICS[key.metric].yes_or_no:
        interval = share_interval(values)
    else:
        interval = mean_interval(values, METRICS[key.metric].bounds)
    low, high = interval or (None, None)
    return SummaryRow(
        **arm._asdict(),
        **key._asdict(),
        mean=fmean(values) if values else None,
        low=low,
        high=high,
        n_papers=len(values),
        n_values=sum(map(len, series.repeats.values())),
        n_undefined=series.n_undefined,
        n_excluded=series.n_excluded,
        paper_sd=deviation(values),
        repeat_sd=series.repeat_sd(),
    )
