import json
from itertools import chain, repeat

import pytest

from tests.support.projects import FIRST, SmallProject, is_judging, respond

SCORES = "SELECT rubric_id, candidate, score FROM scores ORDER BY ALL"


def plan(rubrics, small):
    return json.loads(rubrics("plan", small.spec_path, "--json").stdout)


def test_the_plan_is_within_a_fifth_where_the_rubrics_exist(small, endpoint, rubrics):
    small.use_endpoint(endpoint, ["extract"])
    planned = plan(rubrics, small)
    assert endpoint.calls == 0
    small.compute()

    ((calls, tokens),) = small.sql("SELECT count(*), sum(input_tokens) FROM llm_calls")
    assert planned["calls_low"] == planned["calls_high"] == calls
    assert planned["input_tokens"] == pytest.approx(tokens, rel=0.2)
    assert planned["cost_usd"] == pytest.approx(
        (planned["input_tokens"] + 2 * planned["output_tokens"]) / 1e6, abs=1e-5
    )
    assert plan(rubrics, small)["calls_high"] == 0


def test_the_plan_is_a_range_where_they_do_not(small, endpoint, rubrics):
    small.use_endpoint(endpoint, ["direct", "example", "scaffold", "skill"])
    planned = {row["stage"]: row for row in plan(rubrics, small)["stages"]}
    assert endpoint.calls == 0
    assert list(planned) == ["skill", "rubrics", "judgments"]
    assert all(0 < row["calls_low"] < row["calls_high"] for row in planned.values())
    assert " to " in rubrics("plan", small.spec_path).stdout


def test_the_budget_stops_the_run_and_raising_it_resumes(small, endpoint, rubrics):
    small.use_endpoint(endpoint, ["extract"])
    whole = plan(rubrics, small)
    small.change(budget_usd=whole["cost_usd_low"] / 3)
    stopped = rubrics("run", small.spec_path)

    assert stopped.exit_code == 1
    assert "budget" in stopped.stderr
    assert 0 < small.column("SELECT sum(cost_usd) FROM llm_calls")[0] <= small.spec["budget_usd"]
    assert plan(rubrics, small)["calls"] == whole["calls"] - endpoint.calls

    small.change(budget_usd=100)
    assert rubrics("run", small.spec_path).exit_code == 0
    assert endpoint.calls == whole["calls"]
    assert small.column("SELECT count(*) FROM failures") == [0]


def test_batches_of_all_papers_are_submitted_before_any_is_awaited(small, endpoint, rubrics):
    small.use_endpoint(endpoint, ["extract"], batch=True)
    endpoint.hold_batches = True
    held = []

    class Batches(dict):
        def __setitem__(self, key, value):
            super().__setitem__(key, value)
            held.append(endpoint.hold_batches)
            endpoint.hold_batches = len(self) < 2

    endpoint.batches = Batches()
    assert rubrics("run", small.spec_path).exit_code == 0
    assert held[:2] == [True, True]
    assert all(map(is_judging, endpoint.requests))
    assert len({json.dumps(body) for body in endpoint.requests}) == len(endpoint.requests)
    assert len(small.sql(SCORES)) == 12


def test_a_batched_judge_does_not_multiply_the_writers_calls(small, endpoint):
    small.use_endpoint(endpoint)
    small.spec["models"]["grader"]["batch"] = True
    small.change(papers={"path": "../papers", "only": [FIRST]})
    endpoint.respond = lambda body: respond(body) if is_judging(body) else "No rubric today."
    small.compute()
    endpoint.requests.clear()
    small.compute(ask_again=True)
    assert [body["model"] for body in endpoint.requests] == ["writer"] * 3


def test_g_eval_is_planned_with_its_samples_and_asks_again_for_a_digit(small, endpoint, rubrics):
    small.use_endpoint(endpoint, ["extract"])
    small.change(judge={"model": "grader", "baselines": ["g-eval"]})
    ratings = chain(["I see 3 files."], repeat("5"))
    endpoint.respond = lambda body: respond(body) if is_judging(body) else next(ratings)
    planned = plan(rubrics, small)
    small.compute()
    assert planned["calls_low"] < planned["calls_high"] == endpoint.calls - 1
    assert set(small.column("SELECT score FROM scores WHERE rubric_id LIKE '%/g-eval'")) == {0, 1}


def test_a_run_that_waits_for_its_first_verdicts_claims_none(tmp_path, rubrics):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete"])
    grader = {"model": "m", "provider": "files", "exchange": "../exchange"}
    small.change(version=2, models={"grader": grader}, judge={"model": "grader"})
    result = rubrics("run", small.spec_path)
    assert result.exit_code == 3
    assert "Judge: m, with no verdict yet." in result.stdout
