"""What a study computes, against a scripted endpoint."""

import json
import shutil

import pytest
from scipy import stats

from rubric_assets.api import read_rubric
from tests.support.projects import FIRST, SECOND, SmallProject, is_judging, respond
from tests.support.server import error

ALL_SETTINGS = ("direct", "example", "scaffold", "skill", "extract", "refined")


def test_every_setting_runs_through_to_correlations(small, endpoint):
    small.use_endpoint(endpoint, ALL_SETTINGS)
    small.spec["generate"] |= {"example": {"paper": SECOND}, "skill": {"paper": FIRST}}
    small.change()
    outcomes = small.compute()

    assert not [failure for outcome in outcomes.values() for failure in outcome.failures]
    assert set(small.column("SELECT setting FROM leaderboard")) == set(ALL_SETTINGS)
    assert small.column("SELECT count(*) FROM llm_calls") == [endpoint.calls]
    # Scores, from the verdicts by the formula of the study.
    for stored, expected in small.sql(
        """SELECT any_value(score), sum(importance * (verdict = 'pass')::INT) / sum(importance)
        FROM judgments JOIN criteria USING (rubric_id, criterion_id)
        JOIN scores USING (rubric_id, candidate) WHERE rubric_id NOT LIKE '%/reference'
        GROUP BY rubric_id, candidate"""
    ):
        assert stored == pytest.approx(expected)
    rubric_id = f"{SECOND}/skill/writer/0"
    sides = [
        small.column(f"SELECT score FROM scores WHERE rubric_id = '{name}' ORDER BY candidate")
        for name in (rubric_id, f"{SECOND}/reference")
    ]
    for metric, expected in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):
        assert small.column(
            f"SELECT value FROM metrics WHERE rubric_id = '{rubric_id}' AND metric = '{metric}'"
        ) == [pytest.approx(expected(*sides).statistic)]

    assert small.sql(
        "SELECT DISTINCT paper, example_paper FROM rubrics WHERE uses_example ORDER BY 1"
    ) == [
        (FIRST, SECOND),
        (SECOND, FIRST),
    ]
    assert small.column("SELECT DISTINCT paper FROM rubrics WHERE excluded_reason IS NOT NULL") == [
        FIRST
    ]
    assert set(small.sql("SELECT n_papers, n_excluded FROM leaderboard")) == {(1, 1)}
    assert set(small.column("SELECT n_papers FROM system_ranking")) == {1}
    assert small.sql("SELECT paper, model FROM skills") == [(FIRST, "writer")]
    assert {rubric_id, f"{FIRST}/skill-recording"} <= set(
        small.column("SELECT rubric_id FROM transcripts")
    )


def test_a_paper_without_a_reference_or_candidates_gets_what_can_be_computed(small):
    (small.papers / FIRST / "rubric.json").unlink()
    shutil.rmtree(small.candidates / SECOND)
    small.compute()

    assert small.column("SELECT DISTINCT rubric_id FROM scores") == [f"{FIRST}/extract"]
    assert small.column("SELECT DISTINCT paper FROM metrics") == [SECOND]
    assert small.sql("SELECT rouge1 > 0, pearson FROM leaderboard") == [(True, None)]
    assert small.column("SELECT DISTINCT judge FROM scores") == ["similarity (weak baseline)"]


def test_a_bad_reference_is_refused_before_any_call_for_its_paper(small, endpoint):
    small.use_endpoint(endpoint)
    bad = {"criteria": [{"id": "odd", "text": "It trains.", "importance": 6}]}
    (small.papers / FIRST / "rubric.json").write_text(json.dumps(bad))
    small.compute()

    assert small.column("SELECT DISTINCT paper FROM llm_calls") == [SECOND]
    ((paper, message),) = small.sql("SELECT paper, message FROM failures")
    assert paper == FIRST
    assert "odd" in message


def test_an_unreadable_candidate_does_not_stop_the_others(small):
    (small.candidates / FIRST / "broken.zip").write_bytes(b"PK not an archive")
    small.compute()

    assert small.sql("SELECT asset, key FROM failures") == [("candidates", "broken")]
    assert small.column("SELECT count(*) FROM scores") == [2 * 2 * 3]


def test_a_criterion_without_a_verdict_is_an_error_and_alone_is_asked_again(small, endpoint):
    small.use_endpoint(endpoint)
    refused, first = [], read_rubric(small.papers / FIRST / "rubric.json").criteria[0].text

    def flaky(body):
        is_first = is_judging(body) and first in body["messages"][-1]["content"][-len(first) - 5 :]
        if is_first and (not refused or body == refused[0]):
            refused.append(body)
            return error(500, "down")
        return respond(body)

    endpoint.respond = flaky
    small.compute()
    assert small.column(
        "SELECT count(DISTINCT criterion_id) FROM judgments WHERE verdict = 'error'"
    ) == [1]
    assert small.column("SELECT min(judged_share) < 1 FROM scores") == [True]
    # The error is on the reference's side, and the correlations rest on that too.
    assert small.column("SELECT rubric_id FROM scores WHERE judged_share < 1") == [
        f"{FIRST}/reference"
    ]
    assert small.column("SELECT judged_share < 1 FROM leaderboard") == [True]
    assert small.column(
        "SELECT check_name FROM check_results WHERE NOT passed AND asset = 'judgments'"
    ) == ["no_judge_errors"]

    endpoint.respond, before = respond, endpoint.calls
    small.compute()
    assert endpoint.calls == before + 1
    assert small.column("SELECT min(judged_share) FROM scores") == [1]


def test_an_imported_checklist_and_the_baselines_are_rows_of_their_own(small, endpoint):
    small.use_endpoint(endpoint, ["extract"])
    (small.root / "human").mkdir()
    (small.root / "human" / f"{FIRST}.csv").write_text(
        "criterion,importance\nIt restarts.,5\nIt plots.,1\n"
    )
    small.change(
        imports={"human": {"path": "../human"}}, judge={"model": "grader", "baselines": ["rating"]}
    )
    endpoint.respond = lambda body: (
        respond(body) if is_judging(body) else '{"reasoning": "", "rating": 4}'
    )
    small.compute()

    assert set(small.sql("SELECT setting, origin, n_papers FROM leaderboard")) == {
        ("extract", "floor", 2),
        ("human", "imported", 1),
        ("rating", "baseline", 2),
    }
    assert set(small.column("SELECT score FROM scores WHERE rubric_id LIKE '%/rating'")) == {
        0,
        0.75,
    }


def test_the_judge_is_scored_against_gradings(small, endpoint):
    small.use_endpoint(endpoint, ["extract"])
    folder = small.root / "gradings" / FIRST / "0"
    shutil.copytree(small.candidates / FIRST / "complete", folder / "submission")
    leaves = [
        {"id": str(n), "requirements": f"Step {n} is implemented.", "weight": 1, "sub_tasks": []}
        | {"task_category": "Code Development", "score": int(n > 0)}
        for n in range(4)
    ]
    (folder / "grading").mkdir()
    (folder / "grading/expected_result.json").write_text(
        json.dumps({"id": "root", "requirements": "All.", "weight": 1, "sub_tasks": leaves})
    )
    small.change(judge_eval={"path": "../gradings"})
    endpoint.respond = lambda body: '{"verdict": "fail"}'
    small.compute()

    assert dict(
        small.sql(
            """SELECT source, value FROM judge_metrics
            WHERE labels = 'gradings' AND category = 'Overall' AND metric = 'accuracy'"""
        )
    ) == {"measured": 0.25, "baseline": 0.75}


def test_an_ingredient_is_weighed_only_between_settings_with_the_same_instructions(
    tmp_path, endpoint
):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["empty"])
    (tmp_path / "mine.txt").write_text("Write a short rubric.")
    own = {"name": "mine", "prompt": "../mine.txt"}
    shown = own | {"name": "mine-shown", "example": True}
    small.use_endpoint(endpoint, ["direct", "example", "scaffold", "grounded", own, shown])
    small.compute()
    assert small.sql(
        "SELECT ingredient, contrasts FROM effects WHERE metric = 'rouge1' ORDER BY 1"
    ) == [
        ("example", ["example - direct", "mine-shown - mine"]),
        ("scaffold", ["scaffold - example"]),
    ]
