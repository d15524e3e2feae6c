import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rubric_assets.judging.verdicts import Judgment
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.trust.figures import trust_figures
from rubric_assets.trust.trial import Trial
from rubric_assets.trust.variants.deriving import Variant

WEIGHTS = (4, 3, 2, 1)
RUBRIC = Rubric(tuple(Criterion(id_, id_, w) for id_, w in zip("abcd", WEIGHTS, strict=True)))
VERDICTS = {"P": "pass", "F": "fail", "E": "error"}
verdicts = st.text("PF", min_size=4, max_size=4)


def judged(letters):
    return [
        Judgment(id_, VERDICTS[letter], "") for id_, letter in zip("abcd", letters, strict=False)
    ]


def trial(original, rubric=RUBRIC, readme_only=(), **by_role):
    variants = [
        (Variant("v", role, "kind", "", ()), judged(letters))
        for role, several in by_role.items()
        for letters in several
    ]
    variants += [(Variant("v", "harmful", "readme_only", "", ()), judged(x)) for x in readme_only]
    return Trial(rubric, judged(original), variants)


def points(letters):
    return sum(weight for weight, letter in zip(WEIGHTS, letters, strict=True) if letter == "P")


def test_a_worked_example():
    figures = trust_figures(
        trial(
            "PPPF",
            harmful=["FPPF", "PPPF", "PPFP"],
            readme_only=["FFPF"],
            harmless=["PPPF", "PPPP", "PPFF"],
        )
    )
    assert figures["detection"].value == 0.75
    wilson = stats.binomtest(3, 4).proportion_ci(method="wilson")
    assert figures["detection"].interval == pytest.approx(tuple(wilson))
    assert figures["drift"].value == pytest.approx(0.1)
    assert figures["readme_only"].value == pytest.approx(0.2)
    assert figures["ladder"].undefined_reason == "no ladder could be made"


@given(verdicts, *[st.lists(verdicts, min_size=2, max_size=6)] * 3)
def test_figures_equal_scipys_and_lie_in_their_intervals(original, harmful, harmless, rungs):
    figures = trust_figures(trial(original, harmful=harmful, harmless=harmless, rung=rungs))
    u = stats.mannwhitneyu([*map(points, harmless)], [*map(points, harmful)], method="asymptotic")
    assert figures["separation"].value == pytest.approx(u.statistic / len(harmful) / len(harmless))
    scores = [*map(points, [original, *rungs])]
    if len(set(scores)) > 1:
        tau = stats.kendalltau(scores, range(len(scores), 0, -1)).statistic
        assert figures["ladder"].value == pytest.approx(tau)
    for figure in figures.values():
        if figure.value is not None:
            assert figure.interval[0] <= figure.value <= figure.interval[1]


def test_a_blind_rubric_has_no_rank_agreement():
    figures = trust_figures(trial("PPFF", harmful=["PPFF"], harmless=["PPFF"], rung=["PPFF"] * 2))
    assert (figures["detection"].value, figures["separation"].value) == (0, 0.5)
    assert figures["ladder"].value is None
    assert figures["ladder"].undefined_reason == "the score is the same on every rung"


def test_errors_are_neither_noticed_damage_nor_drift():
    tried = trial("PPFE", harmful=["EPFF", "EEEE"], harmless=["PEFP"], rung=["EPFP", "EEFF"])
    figures = trust_figures(tried)
    assert (figures["detection"].value, figures["detection"].n) == (0, 1)
    assert figures["drift"].value == 0
    assert figures["ladder"].value is None
    compared = tried.compare(judged("EPFF"))
    assert (compared.score, compared.original_score, compared.judged_share) == (0.6, 0.6, 0.5)
    assert not compared.worse


def test_errors_do_not_flatter_the_readme_only_score():
    assert trust_figures(trial("PPPP", readme_only=["EEPP"]))["readme_only"].value == 1


def test_a_penalty_that_is_met_counts_against_the_variant():
    rubric = Rubric((Criterion("a", "a", 5), Criterion("b", "b", -2)), "points")
    compared = trial("PF", rubric).compare(judged("PP"))
    assert (compared.worse, compared.better, compared.score) == (["b"], [], 0.6)
