import random
from itertools import product

import numpy as np
import pytest

from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import extrinsic_rows, summary_rows
from tests.metrics.rows import metric_row, rubric_row, score_row


def summarize(table, values, metric="pearson"):
    rubrics = [rubric for rubric, _ in values]
    metrics = [metric_row(rubric, value, metric) for rubric, value in values]
    return [r for r in summary_rows(rubrics, metrics, [], MetricOptions()) if r.table == table]


def test_repeats_are_averaged_first_and_what_is_left_out_is_counted():
    (row,) = summarize(
        "summaries",
        [
            *((rubric_row("a", "direct", i), value) for i, value in enumerate([0.1, 0.2, 0.3])),
            (rubric_row("b", "direct"), 0.8),
            (rubric_row("b", "direct", 1), None),
            (rubric_row("c", "direct"), None),
            (rubric_row("d", "direct", excluded_reason="supplied the skill"), -1.0),
        ],
    )
    assert (row.mean, row.repeat_sd) == pytest.approx((0.5, 0.1))
    assert (row.n_papers, row.n_values, row.n_undefined, row.n_excluded) == (2, 4, 2, 1)
    assert (row.low, row.high) == (-1, 1)


def test_a_metric_undefined_everywhere_has_no_mean():
    (row,) = summarize("summaries", [(rubric_row("a", "direct"), None)])
    assert (row.mean, row.low, row.n_papers, row.n_undefined) == (None, None, 0, 1)


def test_comparisons_are_paired_on_shared_papers_and_corrected():
    lead = {"direct": 0, "example": 0.01, "skill": 0.03}
    values = [(rubric_row(f"p{i}", s), i / 10 + lead[s]) for i in range(7) for s in lead]
    rows = summarize("comparisons", [*values, (rubric_row("easy", "direct"), 1.0)])
    found = {(row.setting_a, row.setting_b): row for row in rows}
    assert set(found) == {("example", "direct"), ("skill", "direct"), ("skill", "example")}
    row = found["skill", "direct"]
    assert (row.n_papers, row.p_value, row.p_adjusted) == (7, 2 / 128, 6 / 128)
    assert (row.difference, row.significant, row.papers_needed) == (pytest.approx(0.03), True, 7)


@pytest.mark.parametrize(("metric", "worse"), [("mae", 0.3), ("bias", 0.3), ("bias", -0.3)])
def test_a_smaller_error_is_the_better_side(metric, worse):
    values = [(rubric_row("p", "direct"), worse), (rubric_row("p", "skill"), 0.1)]
    (row,) = summarize("comparisons", values, metric)
    assert (row.setting_a, row.significant, row.papers_needed) == ("skill", False, None)


def test_crossed_settings_give_each_ingredients_own_effect():
    values = []
    for paper, example, scaffold in product(range(8), (False, True), (False, True)):
        uses = {"uses_example": example, "uses_scaffold": scaffold}
        rubric = rubric_row(str(paper), f"{example}-{scaffold}", **uses)
        values.append((rubric, paper / 20 + 0.2 * example - 0.1 * scaffold))
        values.append((rubric_row(str(paper), f"refined-{rubric.setting}", parent_id="x"), 1.0))
    rows = summarize("effects", values)
    assert {r.ingredient: r.effect for r in rows} == pytest.approx(
        {"example": 0.2, "scaffold": -0.1}
    )
    assert all(row.crossed and row.significant and row.n_papers == 8 for row in rows)


def test_cumulative_settings_give_steps_marked_as_not_crossed():
    direct, example = rubric_row("p", "direct"), rubric_row("p", "example", uses_example=True)
    other = rubric_row("p", "direct", model="other")
    (row,) = summarize("effects", [(direct, 0.2), (example, 0.5), (other, 0.9)])
    assert (row.contrasts, row.crossed) == (["example - direct"], False)
    assert row.effect == pytest.approx(0.3)


@pytest.fixture(scope="module")
def study():
    generator = np.random.default_rng(1)
    rubrics, metrics, scores = [], [], []
    for paper in map(str, range(30)):
        quality, scored = generator.uniform(size=5), {}
        for setting, noise in (("reference", 0), ("skill", 0.2), ("direct", 0.3)):
            rubric = rubric_row(paper, setting)
            noisy = quality + noise * generator.normal(size=5)
            scored[setting] = [score_row(rubric, f"c{i}", value) for i, value in enumerate(noisy)]
            rubrics.append(rubric)
            scores += scored[setting]
            if noise:
                metrics += extrinsic_rows(rubric, scored[setting], scored["reference"])
    return rubrics, metrics, scores


def test_more_candidates_need_fewer_papers(study):
    rows = [row for row in summary_rows(*study, MetricOptions()) if row.metric == "pearson"]
    (comparison,) = (row for row in rows if row.table == "comparisons")
    needed = {row.n_candidates: row.papers_needed for row in rows if row.table == "sample_sizes"}
    assert comparison.papers_needed == needed[5] > needed[10] > needed[20]


def test_the_order_of_rows_changes_nothing(study):
    shuffled = [random.Random(0).sample(rows, len(rows)) for rows in study]
    assert summary_rows(*shuffled, MetricOptions()) == summary_rows(*study, MetricOptions())


def test_an_empty_experiment_has_no_rows():
    assert summary_rows([], [], [], MetricOptions()) == []
