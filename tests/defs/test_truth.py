"""What the UI's own runs show and publish when something goes wrong."""

import asyncio
import json
import os
import signal

import dagster as dg

from rubric_assets.defs.catalog import build_definitions
from rubric_assets.defs.instance import open_instance
from tests.support.projects import FIRST, SECOND, SmallProject, is_judging, respond
from tests.support.server import error


def from_the_ui(small, paper, tags=None):
    job = build_definitions(small.project, dg.in_process_executor).resolve_job_def("small_paper")
    with open_instance(small.project) as instance:
        instance.add_dynamic_partitions("small_papers", [paper])
        return job.execute_in_process(
            partition_key=paper, instance=instance, raise_on_error=False, tags=tags
        )


def failed_checks(result):
    return {e.check_name: e for e in result.get_asset_check_evaluations() if not e.passed}


def test_a_bad_importance_fails_its_own_check_and_the_other_paper_is_published(small):
    bad = {"criteria": [{"id": "odd", "text": "It trains.", "importance": 9}]}
    (small.papers / FIRST / "rubric.json").write_text(json.dumps(bad))
    assert from_the_ui(small, SECOND).success
    result = from_the_ui(small, FIRST)

    assert not result.success
    ((name, evaluation),) = failed_checks(result).items()
    assert name == "importance_from_1_to_5" and "odd" in evaluation.description
    assert small.sql(
        "SELECT check_name, detail FROM check_results WHERE blocking AND NOT passed"
    ) == [(name, evaluation.description)]
    assert small.column("SELECT DISTINCT paper FROM scores") == [SECOND]
    assert small.column("SELECT paper FROM failures") == [FIRST]
    assert small.project.report("small").stat().st_mtime >= small.project.database.stat().st_mtime


def test_a_run_whose_writer_fails_is_a_failure_that_still_judges_the_reference(small, endpoint):
    small.use_endpoint(endpoint)
    endpoint.respond = lambda body: respond(body) if is_judging(body) else "No rubric today."
    result = from_the_ui(small, FIRST)
    assert not result.success and list(failed_checks(result)) == ["no_failed_cells"]
    assert small.column("SELECT DISTINCT rubric_id FROM scores") == [f"{FIRST}/reference"]


def test_an_interrupt_keeps_the_calls_in_flight_and_publishes_its_own_cause(tmp_path, endpoint):
    small = SmallProject(tmp_path, papers=[FIRST])
    small.use_endpoint(endpoint, ["extract"], concurrency=3)
    endpoint.respond = lambda body: error(401, "Incorrect API key")
    from_the_ui(small, FIRST)
    endpoint.requests.clear()
    interrupts = [signal.SIGINT]

    async def interrupting(body):
        if interrupts:
            os.kill(os.getpid(), interrupts.pop())
        await asyncio.sleep(1)
        return respond(body)

    endpoint.respond = interrupting
    assert not from_the_ui(small, FIRST).success
    assert small.column("SELECT count(*) FROM llm_calls") == [len(endpoint.requests)]
    assert 0 < len(endpoint.requests) <= 3
    (cause,) = small.column("SELECT DISTINCT message FROM failures WHERE asset = 'judgments'")
    assert "stopped by hand" in cause


def test_re_executing_a_stopped_run_goes_on_and_the_other_paper_follows_the_spec(small, endpoint):
    small.use_endpoint(endpoint, ["extract"])
    assert from_the_ui(small, SECOND).success
    small.change(budget_usd=0)
    stopped = from_the_ui(small, FIRST)
    with open_instance(small.project) as instance:
        tags = instance.get_run_by_id(stopped.run_id).tags
    small.change(budget_usd=100, judge={"model": "grader", "errors": "exclude"})
    assert from_the_ui(small, FIRST, {k: v for k, v in tags.items() if "stopped" in k}).success
    assert small.sql("SELECT count(*), (SELECT count(*) FROM failures) FROM scores") == [(12, 0)]


def test_a_budget_stop_lists_every_missing_cell(small, endpoint):
    small.use_endpoint(endpoint, ["extract"])
    small.change(budget_usd=0.01)
    small.compute()
    assert small.sql(
        """SELECT count(*) + (SELECT count(*) FROM scores), count(DISTINCT paper)
        FROM failures WHERE asset = 'judgments' AND message LIKE '%budget%'"""
    ) == [(12, 2)]


def test_a_rubric_without_code_criteria_is_named_and_aborts_no_plan(small, endpoint, rubrics):
    small.use_endpoint(endpoint, ["extract"])
    small.change(judge={"model": "grader", "code_only": True})
    only = [{"text": "It wins.", "importance": 3, "category": "Result Analysis"}]
    (small.papers / FIRST / "rubric.json").write_text(json.dumps(only))
    planned = rubrics("plan", small.spec_path, "--json")
    assert json.loads(planned.stdout)["calls"] > 0 and f"{FIRST}/reference" in planned.stderr


def test_a_study_waits_for_an_exchange_folder_and_goes_on(small, rubrics):
    small.change(
        models={"far": {"model": "far", "provider": "files", "exchange": "../exchange"}},
        generate={"models": ["far"], "settings": ["direct"]},
        judge={"model": "far"},
    )
    result = from_the_ui(small, FIRST)
    assert result.success and list(failed_checks(result)) == ["no_replies_awaited"]
    folder, statuses = small.root / "exchange", []
    while (status := rubrics("run", small.spec_path).exit_code) == 3 and len(statuses) < 5:
        bodies = {
            line["custom_id"]: line["body"]
            for line in map(json.loads, (folder / "requests.jsonl").read_text().splitlines())
        }
        statuses.append(sum(not is_judging(body) for body in bodies.values()))
        assert any(map(is_judging, bodies.values()))
        assert small.column("SELECT bool_and(waiting) FROM failures") == [True]
        for key, body in bodies.items():
            (folder / "replies" / f"{key}.txt").write_text(respond(body))
    assert (status, statuses) == (0, [2, 0])
    assert small.column("SELECT count(*) FROM scores") == [12]
