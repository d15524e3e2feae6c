import pytest
from scipy import stats

from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import extrinsic_rows
from rubric_assets.metrics.systems import current_rubrics, system_rows
from rubric_assets.options import defaults_of
from tests.metrics.rows import candidate_row, rubric_row, score_row


def leaderboard(systems, **options):
    """From each system's scores on the first papers. A pair is a score and its share judged."""
    rubrics = [rubric_row(f"p{n:02}", "reference") for n in range(12)]
    candidates, scores = [], []
    for name, values in systems.items():
        for rubric, value in zip(rubrics, values, strict=False):
            score, judged = value if isinstance(value, tuple) else (value, 1)
            candidates.append(candidate_row(rubric.paper, name))
            scores.append(score_row(rubric, name, score, judged=judged))
    rows = system_rows(rubrics, candidates, scores, MetricOptions(**options))
    return {row.system: row for row in rows if row.table == "system_leaderboard"}


def test_a_missing_submission_scores_zero_unless_the_spec_leaves_it_out():
    systems = {"few": [0.9] * 4, "all": [0.5] * 12}
    few = leaderboard(systems)["few"]
    assert (few.place, few.score, few.n_papers, few.n_missing) == (2, pytest.approx(0.3), 12, 8)
    student = stats.ttest_1samp([0.9] * 4 + [0] * 8, 0).confidence_interval()
    assert few.low == pytest.approx(student.low) and few.high >= student.high
    few = leaderboard(systems, missing_submission="exclude")["few"]
    assert (few.place, few.score, few.n_papers, few.n_missing) == (1, 0.9, 4, 8)


def test_places_are_apart_only_beyond_noise():
    found = leaderboard({"a": [0.9, 0.6] * 6, "b": [0.6, 0.8] * 6, "c": [0.1] * 12})
    places = [(row.place, row.best_place, row.worst_place, row.ahead_of) for row in found.values()]
    assert places == [(1, 1, 2, ["c"]), (2, 1, 2, ["c"]), (3, 3, 3, [])]


def test_a_barely_judged_system_has_no_place_and_is_not_given_zeros():
    found = leaderboard({"a": [(1, 0.13)] * 11 + [1], "b": [0.4] * 11 + [None], "c": [None]})
    assert [(r.system, r.place, r.n_unjudged) for r in found.values()] == [
        ("b", 1, 1),
        ("a", None, 11),
        ("c", None, 1),
    ]
    assert found["b"].score == pytest.approx(0.4)


def test_only_version_2_leaves_barely_judged_scores_out_by_default():
    with defaults_of(1):
        assert MetricOptions().min_judged == 0
    assert (MetricOptions().min_judged, MetricOptions(Min_Judged=0).min_judged) == (0.5, 0)
    ours, theirs = rubric_row("p", "direct"), rubric_row("p", "reference")
    scores = [score_row(ours, "a", 0.5), score_row(ours, "b", 1, judged=0.13)]
    rows = extrinsic_rows(ours, scores, [score_row(theirs, c, 0.4) for c in "ab"], 0.5)
    assert [(row.value, row.n) for row in rows if row.metric == "mae"] == [(pytest.approx(0.1), 1)]


def test_each_papers_current_rubric():
    def reviewed(parent, repeat=0, **changes):
        return rubric_row(
            parent.paper,
            "reviewed",
            repeat,
            origin="reviewed",
            parent_id=parent.rubric_id,
            **changes,
        )

    a, b = rubric_row("a", "reference"), rubric_row("b", "reference")
    written = [rubric_row(paper, "direct") for paper in "abcd"]
    floors = [rubric_row(paper, "extract", origin="floor") for paper in "de"]
    reviews = [
        reviewed(a, excluded_reason="a later review"),
        reviewed(a, 1),
        *map(reviewed, written[1:3]),
    ]
    assert current_rubrics([a, b, *written, *floors, *reviews]) == {
        "a": ["a/reviewed/writer/1"],
        "b": ["b/reference/none/0"],
        "c": ["c/reviewed/writer/0"],
        "d": ["d/direct/writer/0"],
    }
    assert list(current_rubrics(floors)) == ["d", "e"]
    refined = rubric_row("d", "refined-extract", parent_id=floors[0].rubric_id)
    assert current_rubrics([written[3], floors[0], refined]) == {"d": ["d/direct/writer/0"]}
