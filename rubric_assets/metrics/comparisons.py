"""Differences between settings, and the effects of their ingredients, paired by paper."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from statistics import fmean
from typing import TypedDict

from rubric_assets.measures import METRICS
from rubric_assets.metrics.intervals import ALPHA, mean_interval
from rubric_assets.metrics.series import Arm, Series, deviation
from rubric_assets.metrics.significance import holm, papers_needed, permutation_p
from rubric_assets.warehouse.tables.measured import ComparisonRow, EffectRow
from rubric_assets.warehouse.tables.written import RubricRow

# With and without, for each model and ingredient.
Contrasts = dict[tuple[str, str], list[tuple[Arm, Arm]]]


class _Test(TypedDict):
    metric: str
    n_papers: int
    low: float | None
    high: float | None
    p_value: float
    p_adjusted: float
    significant: bool


def comparison_rows(metric: str, arms: Mapping[Arm, Series]) -> list[ComparisonRow]:
    family: dict[tuple[Arm, Arm], list[float]] = {}
    for pair in combinations(arms, 2):
        papers = arms[pair[0]].by_paper.keys() & arms[pair[1]].by_paper.keys()
        if papers:
            merit = {
                arm: METRICS[metric].merit(fmean(arms[arm].by_paper[paper] for paper in papers))
                for arm in pair
            }
            a, b = sorted(pair, key=merit.__getitem__, reverse=True)
            family[a, b] = list(arms[a].minus(arms[b]).values())
    rows = []
    tests = _test(metric, list(family.values()))
    for ((a, b), differences), test in zip(family.items(), tests, strict=True):
        mean, spread = fmean(differences), deviation(differences)
        needed = None if spread is None else papers_needed(mean, spread, ALPHA / len(family))
        rows.append(
            ComparisonRow(
                setting_a=a.setting,
                model_a=a.model,
                setting_b=b.setting,
                model_b=b.model,
                difference=mean,
                papers_needed=needed,
                **test,
            )
        )
    return rows


def find_contrasts(rubrics: Sequence[RubricRow], families: Mapping[str, object]) -> Contrasts:
    """Pairs of a model's settings that differ in one ingredient and nothing else."""
    ingredients = {
        Arm(row.setting, row.model): {
            "example": row.uses_example,
            "scaffold": row.uses_scaffold,
            "skill": row.uses_skill,
        }
        for row in rubrics
        # A refined or reviewed rubric has had more done to it than its ingredients say.
        if row.origin == "generated" and row.parent_id is None
    }
    contrasts: Contrasts = defaultdict(list)
    for a, b in permutations(sorted(ingredients), 2):
        changed = [name for name, used in ingredients[a].items() if used != ingredients[b][name]]
        are_alike = a.model == b.model and families.get(a.setting) == families.get(b.setting)
        if are_alike and len(changed) == 1 and ingredients[a][changed[0]]:
            contrasts[a.model, changed[0]].append((a, b))
    return contrasts


def effect_rows(metric: str, arms: Mapping[Arm, Series], contrasts: Contrasts) -> list[EffectRow]:
    family: dict[tuple[str, str], list[float]] = {}
    used: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key, pairs in contrasts.items():
        by_paper: dict[str, list[float]] = defaultdict(list)
        for a, b in pairs:
            differences = arms.get(a, Series()).minus(arms.get(b, Series()))
            for paper, difference in differences.items():
                by_paper[paper].append(difference)
            if differences:
                used[key].append(f"{a.setting} - {b.setting}")
        if by_paper:
            family[key] = [fmean(values) for values in by_paper.values()]
    return [
        EffectRow(
            model=model,
            ingredient=ingredient,
            contrasts=used[model, ingredient],
            crossed=len(used[model, ingredient]) > 1,
            effect=fmean(family[model, ingredient]),
            **test,
        )
        for (model, ingredient), test in zip(
            family, _test(metric, list(family.values())), strict=True
        )
    ]


def _test(metric: str, family: Sequence[Sequence[float]]) -> list[_Test]:
    lowest, highest = METRICS[metric].bounds
    p_values = [permutation_p(differences) for differences in family]
    tests = []
    for differences, p_value, adjusted in zip(family, p_values, holm(p_values), strict=True):
        low, high = mean_interval(differences, (lowest - highest, highest - lowest)) or (None, None)
        tests.append(
            _Test(
                metric=metric,
                n_papers=len(differences),
                low=low,
                high=high,
                p_value=p_value,
                p_adjusted=adjusted,
                significant=adjusted <= ALPHA,
            )
        )
    return tests
