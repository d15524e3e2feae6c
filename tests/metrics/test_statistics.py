import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.coverage import simulate
from rubric_assets.metrics.intervals import mean_interval, share_interval
from rubric_assets.metrics.significance import holm, papers_needed, permutation_p

tenths = st.integers(-10, 10).map(lambda n: n / 10)


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_intervals_cover_about_95_percent_at_the_studys_size(metric):
    truth, studies = simulate(0.78, papers=20, trials=1500)[metric]
    covered = [low <= truth <= high for low, high in (mean_interval(s, (-1, 1)) for s in studies)]
    assert 0.92 <= np.mean(covered) <= 0.97


@given(st.lists(tenths, min_size=2, max_size=30).filter(lambda values: len(set(values)) > 1))
def test_an_interval_holds_students_and_ignores_order(values):
    low, high = mean_interval(values)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert -np.inf < low <= student.low + 1e-9
    assert np.inf > high >= student.high - 1e-9
    assert mean_interval(reversed(values)) == (low, high)
    within = mean_interval(values, (-1, 1))
    assert -1 <= within[0] <= max(low, -1) and min(high, 1) <= within[1] <= 1


def test_one_stray_correlation_does_not_open_the_interval_to_the_bound():
    values = [-0.54, -0.3, 0.1, 0.5, 0.6, 0.75, 0.85, 0.9, 0.95, 0.98]
    mean, student = np.mean(values), stats.ttest_1samp(values, 0).confidence_interval()
    low = np.tanh(np.arctanh(mean) - (mean - student.low) / (1 - mean**2))
    assert mean_interval(values, (-1, 1)) == pytest.approx((low, student.high))
    assert student.low - 0.1 < low < student.low


@pytest.mark.parametrize("values", [[], [0.5], [1, 1], [0.3, 0.1 + 0.2]])
def test_no_spread_gives_no_interval(values):
    assert mean_interval(values) is None


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_shares_get_wilsons_interval(hits):
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert share_interval([1] * hits + [0] * (20 - hits)) == pytest.approx(tuple(expected))


@given(st.lists(st.integers(-10, 10), min_size=2, max_size=8))
def test_p_equals_scipys_exact_test(differences):
    expected = stats.permutation_test([differences], np.sum, permutation_type="samples").pvalue
    assert permutation_p([d / 10 for d in differences]) == pytest.approx(expected)


def test_p_of_many_papers_is_close_to_the_sign_test():
    assert permutation_p([0.1] * 26 + [-0.1] * 14 + [0] * 5) == pytest.approx(
        stats.binomtest(26, 40).pvalue, abs=0.006
    )
    assert permutation_p([0.1] * 100) > 0


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


@pytest.mark.parametrize(("size", "cohens_table"), [(0.2, 199), (0.5, 34), (0.8, 15)])
def test_papers_needed_matches_the_usual_power_table(size, cohens_table):
    assert papers_needed(size / 10, 0.1, 0.05) == cohens_table


def test_papers_needed_at_the_extremes():
    assert papers_needed(0.5, 0, 0.05) == 6  # five wins of five have p = 0.0625
    assert papers_needed(0, 0.1, 0.05) is None
    assert papers_needed(1e-6, 0.1, 0.05) is None
