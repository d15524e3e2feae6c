import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from rubric_assets.measures import measure
from rubric_assets.measures.metric import Undefined
from rubric_assets.measures.scores import ScorePairs
from rubric_assets.metrics.rows import extrinsic_rows
from tests.metrics.rows import rubric_row, score_row

score = st.integers(0, 10).map(lambda tenths: tenths / 10)


def agreement(ours, theirs):
    return measure("scores", ScorePairs(ours, theirs))


@given(st.lists(st.tuples(score, score), min_size=3, max_size=9))
def test_correlations_equal_scipys(pairs):
    ours, theirs = zip(*pairs, strict=True)
    assume(len(set(ours)) > 1 and len(set(theirs)) > 1)
    found = agreement(ours, theirs)
    assert found["pearson"] == pytest.approx(stats.pearsonr(ours, theirs)[0], abs=1e-9)
    assert found["spearman"] == pytest.approx(stats.spearmanr(ours, theirs)[0], abs=1e-9)
    assert found["kendall"] == pytest.approx(stats.kendalltau(ours, theirs)[0], abs=1e-9)
    assert found["pair_order"] == pytest.approx((stats.somersd(theirs, ours).statistic + 1) / 2)


def test_ties_get_average_ranks():
    assert agreement([1, 1, 1, 1, 2], [5, 4, 3, 2, 1])["spearman"] == pytest.approx(-0.7071, 1e-4)


def test_bias_shows_what_correlation_hides():
    found = agreement([0.4, 0.5, 0.9], [0.1, 0.2, 0.6])
    assert (found["pearson"], found["bias"], found["mae"]) == pytest.approx((1, 0.3, 0.3))


def test_scores_that_differ_by_rounding_are_constant():
    found = agreement([0.3, 0.1 + 0.2, 0.3], [0.1, 0.5, 0.9])
    assert found["pearson"] == found["kendall"] == Undefined("the rubric's scores are constant")
    assert (found["pair_order"], found["same_best"]) == pytest.approx((0.5, 1 / 3))


def test_scores_that_differ_by_rounding_tie():
    expected = stats.spearmanr([3, 3, 9], [1, 2, 3])[0]
    assert agreement([0.1 + 0.2, 0.3, 0.9], [0.1, 0.2, 0.3])["spearman"] == pytest.approx(expected)


def test_a_constant_reference_has_no_order_and_no_best():
    found = agreement([0.1, 0.2, 0.6], [0, 0, 0])
    assert {name for name, value in found.items() if isinstance(value, float)} == {"bias", "mae"}
    assert found["same_best"] == Undefined("the reference's scores are constant")


@pytest.mark.parametrize(("n", "defined"), [(0, 0), (1, 2), (2, 4), (3, 7)])
def test_few_candidates_give_what_can_be_computed(n, defined):
    found = agreement([0.1, 0.5, 0.7][:n], [0.2, 0.3, 0.9][:n])
    assert sum(not isinstance(value, Undefined) for value in found.values()) == defined


def test_rows_pair_by_name_skip_null_scores_and_keep_rungs_apart():
    subject, reference = rubric_row("p", "direct"), rubric_row("p", "reference")
    ours = {"c": 0.9, "a": 0.1, "b": 0.5, "unjudged": None, "only-ours": 1.0}
    theirs = {"a": 0.0, "b": 0.4, "c": 0.8, "unjudged": 1.0}
    rows = extrinsic_rows(
        subject,
        [*(score_row(subject, *item) for item in ours.items()), score_row(subject, "r", 0, True)],
        [
            *(score_row(reference, *item) for item in theirs.items()),
            score_row(reference, "r", 1, True),
        ],
    )
    found = {(row.metric, row.synthetic): row for row in rows}
    assert (found["pearson", False].value, found["pearson", False].n) == (pytest.approx(1), 3)
    assert found["bias", False].value == pytest.approx(0.1)
    assert found["bias", True].value == -1
    assert found["pearson", True].value is None
    assert "fewer than 3" in found["pearson", True].undefined_reason
    assert extrinsic_rows(subject, [], []) == []
