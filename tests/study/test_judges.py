"""Several judges in one experiment, and a judge that leaves the reference alone."""

import json
import zlib

import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from tests.support.projects import FIRST, SmallProject, is_judging, respond


def by_model(body):
    if not is_judging(body):
        return respond(body)
    passed = zlib.crc32(json.dumps([body["messages"], body["model"]]).encode()) % 3
    return json.dumps({"reasoning": "Scripted.", "verdict": "pass" if passed else "fail"})


def test_two_judges_are_priced_compared_and_told_apart(tmp_path, endpoint, rubrics):
    small = SmallProject(tmp_path, papers=[FIRST])
    small.use_endpoint(endpoint, ["direct", "extract"])
    endpoint.respond = by_model
    small.compute()
    headline, before = small.sql("SELECT * EXCLUDE (cell) FROM scores ORDER BY ALL"), endpoint.calls
    small.change(judges={"second": {"model": "writer"}})
    planned = json.loads(rubrics("plan", small.spec_path, "--json").stdout)
    small.compute()

    assert planned["calls"] == endpoint.calls - before
    assert small.sql("SELECT * EXCLUDE (cell) FROM scores ORDER BY ALL") == headline
    pairs = small.sql(
        """SELECT a.verdict, b.verdict
        FROM judgments a JOIN judge_verdicts b USING (rubric_id, candidate, criterion_id)"""
    )
    kappa = cohen_kappa_score(*zip(*pairs, strict=True))
    assert small.sql("SELECT n_verdicts, kappa FROM judge_agreement") == [
        (len(pairs), pytest.approx(kappa))
    ]
    scores = "SELECT score FROM judge_scores WHERE judge_name = 'second' AND rubric_id LIKE '%/{}' "
    sides = [
        small.column(scores.format(r) + "ORDER BY candidate") for r in ("extract", "reference")
    ]
    assert small.column(
        "SELECT pearson FROM judge_rankings WHERE judge_name = 'second' AND setting = 'extract'"
    ) == [pytest.approx(stats.pearsonr(*sides).statistic)]
    assert small.sql("SELECT n_calls, cost_usd FROM judge_costs WHERE judge_name = 'second'") == [
        pytest.approx(
            *small.sql("SELECT count(*), sum(cost_usd) FROM llm_calls WHERE stage = 'judges'")
        )
    ]

    turned = sum(a != b for a, b in pairs)
    diff = json.loads(rubrics("diff", "small", "small:second", "--json").stdout)
    assert len(diff["verdicts"]) == turned > 0
    assert {tuple(score["changed"]) for score in diff["scores"]} == {("judge",)}

    compared = (
        "SELECT ranking_tau, same_best FROM judge_agreement WHERE judge_b = 'second'",
        "SELECT judge_name, setting, rank FROM judge_rankings WHERE judge_name != 'third' "
        "ORDER BY ALL",
    )
    of_two = list(map(small.sql, compared))
    third = {"model": "writer", "only": ["reference", "direct"]}
    small.change(judges=small.spec["judges"] | {"third": third})
    small.compute()
    assert list(map(small.sql, compared)) == of_two and None not in of_two[0][0]


def test_the_reference_can_be_left_unjudged(tmp_path, endpoint, rubrics):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete"])
    small.use_endpoint(endpoint, ["extract"])
    small.change(judge={"model": "grader", "reference": False})
    (small.candidates / "no-such-paper").mkdir()
    small.compute()
    assert small.column("SELECT rubric_id FROM scores") == [f"{FIRST}/extract"]
    assert small.column("SELECT score FROM system_leaderboard") == small.column(
        "SELECT score FROM scores"
    )
    exported = rubrics("review", "export", "small", "--verdicts", "--out", "sheet.csv")
    assert exported.exit_code == 0 and f"{FIRST}/extract" in (tmp_path / "sheet.csv").read_text()
    assert small.sql("SELECT rouge1 > 0, pearson FROM leaderboard") == [(True, None)]
    assert "no-such-paper matches no paper" in small.column("SELECT message FROM notices")[0]


def test_a_judge_takes_only_the_named_rubrics_and_more_later_for_their_price(
    tmp_path, endpoint, rubrics
):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete"])
    small.use_endpoint(endpoint, ["direct", "extract"])
    judged = "SELECT judge_name, split_part(rubric_id, '/', 2) FROM judge_scores ORDER BY ALL"
    small.change(
        judge={"model": "grader", "only": ["reference", "extract"]},
        judges={"again": {"model": "writer", "only": "reference"}},
    )
    small.compute()
    assert small.sql(judged) == [
        ("again", "reference"),
        ("judge", "extract"),
        ("judge", "reference"),
    ]
    assert small.sql("SELECT rouge1 > 0 FROM leaderboard WHERE setting = 'direct'") == [(True,)]
    assert small.column("SELECT setting FROM paper_metrics WHERE metric = 'mae'") == ["extract"]

    sheet = tmp_path / "sheet.csv"
    rubrics("review", "export", "small", f"{FIRST}/extract", "--out", sheet)
    sheet.write_bytes(sheet.read_bytes().replace(b"We ", b"They ", 1))
    rubrics("review", "import", sheet)
    small.compute()
    assert ("judge", "extract@v2") in small.sql(judged)

    before = endpoint.calls
    small.change(judge={"model": "grader"})
    planned = json.loads(rubrics("plan", small.spec_path, "--json").stdout)
    small.compute()
    (added,) = small.column(
        "SELECT count(DISTINCT text) FROM criteria WHERE rubric_id LIKE '%/direct/%'"
    )
    assert 0 < planned["calls"] == endpoint.calls - before <= added

    small.change(judge={"model": "grader", "only": ["drect"]})
    assert "did you mean 'direct'" in rubrics("validate", small.spec_path).output


def test_diff_names_the_input_that_changed_since_the_last_run(tmp_path, endpoint, rubrics):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete", "method-only"])
    small.use_endpoint(endpoint, ["extract"])
    small.compute()
    assert "only one run" in rubrics("diff", small.spec_path).stderr
    verdicts = "SELECT rubric_id, candidate, criterion_id, verdict FROM judgments"
    before = set(small.sql(verdicts))
    (small.candidates / FIRST / "complete" / "restart.py").write_text("MOMENTUM = 0.5\n")
    small.compute()

    diff = json.loads(rubrics("diff", small.spec_path, "--json").stdout)
    assert {(s["candidate"], *s["changed"]) for s in diff["scores"]} == {("complete", "candidate")}
    assert (
        {(v["rubric_id"], v["candidate"], v["criterion_id"], v["after"]) for v in diff["verdicts"]}
        == set(small.sql(verdicts)) - before
        != set()
    )
    assert json.loads(rubrics("diff", "small@1", "small@2", "--json").stdout) == diff
    assert "candidate" in rubrics("diff", "small@previous", "small").stdout
