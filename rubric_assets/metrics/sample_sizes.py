"""How more candidates a paper would cut the papers needed to tell two settings apart.

Differences vary between papers partly because each paper has few candidates. The jackknife over
candidates estimates that part, which shrinks with their number; the rest is taken to stay.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, median_low

import numpy as np

from rubric_assets.measures.scores import CORRELATIONS, FEWEST_FOR_CORRELATION, without_noise
from rubric_assets.metrics.intervals import ALPHA
from rubric_assets.metrics.series import Arm, Series, deviation
from rubric_assets.metrics.significance import papers_needed
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.measured import ComparisonRow, SampleSizeRow
from rubric_assets.warehouse.tables.written import RubricRow

_MULTIPLES = (1, 2, 4)

# For an arm and a paper: the correlation without each candidate in turn.
LeftOut = dict[tuple[Arm, str], dict[str, float]]


def leave_one_out(metric: str, rubrics: Sequence[RubricRow], scores: Sequence[ScoreRow]) -> LeftOut:
    scored: dict[str, dict[str, float]] = defaultdict(dict)
    for row in scores:
        if row.score is not None and not row.synthetic:
            scored[row.rubric_id][row.candidate] = row.score
    references = {row.paper: scored[row.rubric_id] for row in rubrics if row.origin == "reference"}
    repeats: dict[tuple[Arm, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for rubric in rubrics:
        sides = scored[rubric.rubric_id], references.get(rubric.paper, {})
        names = sorted(sides[0].keys() & sides[1].keys())
        if rubric.excluded_reason is not None or len(names) <= FEWEST_FOR_CORRELATION:
            continue
        others = np.nonzero(~np.eye(len(names), dtype=bool))[1].reshape(len(names), -1)
        ours, theirs = (without_noise([side[name] for name in names])[others] for side in sides)
        for name, value in zip(names, CORRELATIONS[metric](ours, theirs), strict=True):
            if not math.isnan(value):
                repeats[Arm(rubric.setting, rubric.model), rubric.paper][name].append(value)
    return {
        key: {name: fmean(values) for name, values in by_candidate.items()}
        for key, by_candidate in repeats.items()
    }


def sample_size_rows(
    comparisons: Sequence[ComparisonRow], arms: Mapping[Arm, Series], left_out: LeftOut
) -> list[SampleSizeRow]:
    rows = []
    for comparison in comparisons:
        a = Arm(comparison.setting_a, comparison.model_a)
        b = Arm(comparison.setting_b, comparison.model_b)
        differences = arms[a].minus(arms[b])
        spread = deviation(list(differences.values()))
        pairs = [(left_out.get((a, p), {}), left_out.get((b, p), {})) for p in differences]
        replicates = [[x[name] - y[name] for name in x.keys() & y.keys()] for x, y in pairs]
        replicates = [values for values in replicates if len(values) >= FEWEST_FOR_CORRELATION]
        if spread is None or not replicates:
            continue
        now = median_low(map(len, replicates))
        sampling = min(spread**2, fmean(map(_jackknife_variance, replicates)))
        for multiple in _MULTIPLES:
            saved = sampling * (1 - (now - 1) / (now * multiple - 1))
            rows.append(
                SampleSizeRow(
                    metric=comparison.metric,
                    setting_a=a.setting,
                    model_a=a.model,
                    setting_b=b.setting,
                    model_b=b.model,
                    n_candidates=now * multiple,
                    papers_needed=papers_needed(
                        comparison.difference,
                        math.sqrt(spread**2 - saved),
                        ALPHA / len(comparisons),
                    ),
                )
            )
    return rows


def _jackknife_variance(replicates: Sequence[float]) -> float:
    mean = fmean(replicates)
    return (len(replicates) - 1) * fmean([(value - mean) ** 2 for value in replicates])
