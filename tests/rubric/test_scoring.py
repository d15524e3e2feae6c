import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.errors import InputError
from rubric_assets.rubric.categories import infer_category, with_categories
from rubric_assets.rubric.condense import condense
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.scoring import Score, code_only, importances, score, shares, signed_score
from rubric_assets.rubric.validation import validate
from rubric_assets.warehouse.rubric_rows import criterion_rows, rubric_from_rows
from tests.rubric.strategies import (
    KINDS,
    any_rubric,
    checklist,
    graded,
    scorable_nodes,
    tree,
    weighted_mean,
)

CODE, RUN, RESULT = KINDS


def weighing(scale, *weights):
    return checklist(scale, [(f"item {n}", weight) for n, weight in enumerate(weights)])


def marks(rubric, *verdicts):
    return {c.id: verdict for c, verdict in zip(rubric.criteria, verdicts, strict=True)}


def test_a_met_penalty_is_subtracted():
    rubric = weighing("points", 5, 3, -2)
    assert score(rubric, marks(rubric, "pass", "fail", "pass")) == Score(0.375, 1.0)


def test_penalties_stop_at_zero():
    rubric = weighing("points", 5, 3, -2)
    verdicts = marks(rubric, "fail", "fail", "pass")
    assert (score(rubric, verdicts).value, signed_score(rubric, verdicts).value) == (0, -0.25)


def test_errors_fail_or_are_left_out():
    rubric = weighing("importance", 5, 3, 2)
    verdicts = marks(rubric, "pass", "fail", "error")
    assert score(rubric, verdicts) == Score(0.5, 0.8)
    assert score(rubric, verdicts, "exclude") == Score(0.625, 0.8)
    assert score(rubric, {}) == Score(None, 0.0)


def test_judged_penalties_alone_give_no_score():
    rubric = weighing("points", 3, -1)
    assert score(rubric, marks(rubric, "error", "pass"), "exclude") == Score(None, 0.25)


def test_equal_scores_tie_exactly():
    rubric = weighing("weights", 0.1, 0.2, 0.3)
    assert score(rubric, marks(rubric, "pass", "pass", "fail")).value == 0.5


def test_a_branch_of_weightless_leaves_scores_zero_and_keeps_its_weight():
    rubric = tree(("root", 0, [("dead", 1, [("a", 0, CODE)]), ("b", 3, CODE)]))
    assert score(rubric, marks(rubric, "pass", "pass")) == Score(0.75, 1.0)


def test_code_only_renormalises_among_siblings():
    rubric = tree(
        ("root", 1, [("x", 1, [("a", 1, CODE), ("b", 9, RUN)]), ("c", 1, CODE), ("d", 5, RESULT)])
    )
    assert list(shares(code_only(rubric)).values()) == [0.5, 0.5]
    with pytest.raises(InputError, match="no Code Development"):
        code_only(checklist("importance", [("a", 3, RESULT)]))


@given(scorable_nodes, st.randoms())
def test_a_tree_scores_as_the_weighted_mean_of_its_children(root, random):
    rubric = tree(root)
    passed = [random.randint(0, 1) for _ in rubric.criteria]
    verdicts = marks(rubric, *("pass" if each else "fail" for each in passed))
    assert score(rubric, verdicts).value == pytest.approx(weighted_mean(root, iter(passed)))


@given(graded(), st.sampled_from(["fail", "exclude"]))
def test_scores_lie_between_zero_and_one(case, errors):
    result = score(*case, errors)
    assert 0 <= (result.value or 0) <= 1
    assert 0 <= result.judged_share <= 1


def test_derived_importance_is_the_fifth_that_a_share_ranks_in():
    assert list(importances(weighing("weights", 50, 1, 7, 2, 9)).values()) == [5, 1, 3, 2, 4]
    assert set(importances(weighing("weights", 1, 1, 1)).values()) == {3}


@given(any_rubric)
def test_rows_keep_the_rubric(rubric):
    back = rubric_from_rows(reversed(criterion_rows("p", "r", rubric)), rubric.scale)
    assert back == rubric
    assert rubric_digest(back) == rubric_digest(rubric)


@given(any_rubric, st.integers(1, 6))
def test_a_condensed_rubric_is_a_checklist_of_the_size_asked_for(rubric, size):
    short = condense(rubric, size)
    validate(short, "condensed")
    assert short.scale == "importance"
    assert len(short.criteria) == min(size, sum(s > 0 for s in shares(rubric).values()))


def test_condensing_follows_weight_not_the_number_of_leaves():
    sweep = ("sweep", 1, [(f"run {n}", 1, RUN) for n in range(200)])
    method = ("method", 3, [(f"part {n}", 1, CODE) for n in range(20)])
    kinds = [c.category for c in condense(tree(("root", 1, [sweep, method])), 8).criteria]
    assert (kinds.count(RUN), kinds.count(CODE)) == (2, 6)


def test_condensed_twins_name_their_parents():
    rubric = tree(("root", 1, [(name, 1, [("It is trained", 1, RUN)]) for name in "AB"]))
    texts = [c.text for c in condense(rubric, 2).criteria]
    assert texts == ["It is trained (Part of: A)", "It is trained (Part of: B)"]


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("The repository implements a loss that improves recall", CODE),
        ("The learning rate is set to 0.01", CODE),
        ("The script runs to completion without errors", RUN),
        ("The baseline has been trained on both data sets", RUN),
        ("The results show that restarts need fewer steps than plain momentum", RESULT),
        ("Accuracy on the test set is within 2 points of Table 1", RESULT),
    ],
)
def test_a_category_is_inferred_from_wording(text, category):
    assert infer_category(text) == category


def test_only_missing_categories_are_inferred():
    rubric = with_categories(checklist("importance", [("a", 1, RESULT), ("b", 1)]))
    assert [(c.category, c.category_inferred) for c in rubric.criteria] == [
        (RESULT, False),
        (CODE, True),
    ]
