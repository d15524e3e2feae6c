"""How several judges of the same rubrics agree, and whether they rank the settings alike."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from rubric_assets.judging.evaluation.agreement import agreement
from rubric_assets.measures import METRICS
from rubric_assets.measures.metric import SIGNED, Undefined
from rubric_assets.measures.scores import ROUNDING_NOISE, ScorePairs, without_noise
from rubric_assets.metrics.intervals import mean_interval
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.judges import JudgeAgreementRow, JudgeRankingRow, JudgeScoreRow
from rubric_assets.warehouse.tables.written import RubricRow

Arm = tuple[str, str]
Scores = Mapping[str, Mapping[str, float]]
"""By rubric and candidate."""


def comparison_rows(
    rubrics: Sequence[RubricRow],
    verdicts: Mapping[str, Mapping[tuple[str, str, str], str]],
    score_rows: Sequence[JudgeScoreRow],
    min_judged: float,
) -> Iterator[Row]:
    """`verdicts` are by judge, then by rubric, candidate and criterion."""
    scores: dict[str, dict[str, dict[str, float]]] = {name: defaultdict(dict) for name in verdicts}
    for row in score_rows:
        if row.score is not None and row.judged_share >= min_judged - ROUNDING_NOISE:
            scores[row.judge_name][row.rubric_id][row.candidate] = row.score
    correlations = {name: _correlations(rubrics, own) for name, own in scores.items() if own}
    rankings = {name: _ranking(name, correlations) for name in correlations}
    yield from (row for ranking in rankings.values() for row in ranking)
    for a, b in combinations(verdicts, 2):
        both = [(v, verdicts[b].get(place, "error")) for place, v in verdicts[a].items()]
        pairs = [(x == "pass", y == "pass") for x, y in both if "error" not in (x, y)]
        figures = agreement(pairs)
        gaps = [
            score - scores[b][rubric_id][candidate]
            for rubric_id, own in scores[a].items()
            for candidate, score in own.items()
            if candidate in scores[b].get(rubric_id, ())
        ]
        tau, same_best = _same_order(rankings.get(a, []), rankings.get(b, []))
        yield JudgeAgreementRow(
            judge_a=a,
            judge_b=b,
            n_verdicts=len(pairs),
            agreement=figures["accuracy"].value,
            kappa=figures["kappa"].value,
            kappa_low=figures["kappa"].low,
            kappa_high=figures["kappa"].high,
            n_scores=len(gaps),
            score_difference=fmean(gaps) if gaps else None,
            score_distance=fmean(map(abs, gaps)) if gaps else None,
            ranking_tau=tau,
            same_best=same_best,
        )


def _correlations(rubrics: Sequence[RubricRow], scores: Scores) -> dict[Arm, dict[str, float]]:
    """By paper, averaged over repeats."""
    references = {r.paper: scores.get(r.rubric_id, {}) for r in rubrics if r.origin == "reference"}
    values: dict[Arm, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    compute = METRICS["pearson"].compute
    for rubric in rubrics:
        if rubric.origin == "reference" or rubric.excluded_reason or not compute:
            continue
        ours, theirs = scores.get(rubric.rubric_id, {}), references.get(rubric.paper, {})
        names = sorted(ours.keys() & theirs.keys())
        value = compute(ScorePairs([ours[n] for n in names], [theirs[n] for n in names]))
        if not isinstance(value, Undefined):
            values[rubric.setting, rubric.model][rubric.paper].append(value)
    return {arm: {paper: fmean(v) for paper, v in own.items()} for arm, own in values.items()}


def _ranking(
    name: str, correlations: Mapping[str, Mapping[Arm, Mapping[str, float]]]
) -> list[JudgeRankingRow]:
    """On the same papers for every judge, or the papers would pass for the judges' difference."""
    series = {}
    for arm, own in sorted(correlations[name].items()):
        takers = [other[arm] for other in correlations.values() if arm in other]
        series[arm] = [v for paper, v in own.items() if all(paper in each for each in takers)]
    means = {arm: fmean(values) for arm, values in series.items() if values}
    rows = []
    for arm, mean in means.items():
        low, high = mean_interval(series[arm], SIGNED) or (None, None)
        rows.append(
            JudgeRankingRow(
                judge_name=name,
                setting=arm[0],
                model=arm[1],
                pearson=mean,
                low=low,
                high=high,
                n_papers=len(series[arm]),
                rank=1 + sum(other > mean + ROUNDING_NOISE for other in means.values()),
            )
        )
    return rows


def _same_order(
    first: Sequence[JudgeRankingRow], second: Sequence[JudgeRankingRow]
) -> tuple[float | None, bool | None]:
    """Among the settings that both have ranked."""
    from scipy.stats import kendalltau

    means = [{(row.setting, row.model): row.pearson for row in side} for side in (first, second)]
    shared = sorted(means[0].keys() & means[1].keys())
    if len(shared) < 2:
        return None, None
    sides = [without_noise([side[arm] for arm in shared]) for side in means]
    best = [[mean == max(side) for mean in side] for side in sides]
    tau = float(kendalltau(*sides).statistic) if all(len(set(s)) > 1 for s in sides) else None
    return tau, best[0] == best[1]
