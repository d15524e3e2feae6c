"""The sensor and the schedule: tick by tick, and once under the real daemon."""

import json
import shutil
import urllib.request

import dagster as dg
import pytest

from rubric_assets.defs import automation
from rubric_assets.defs.catalog import build_definitions
from rubric_assets.defs.instance import open_instance
from tests.support.projects import FIRST, SECOND, SmallProject
from tests.support.ui import running_ui, wait_for


@pytest.fixture
def one(tmp_path):
    return SmallProject(tmp_path, papers=[FIRST], candidates=["complete"])


@pytest.fixture
def tick(one, monkeypatch):
    """Let `seconds` pass, evaluate the sensor, and return what it asks to run."""
    clock, cursor = [0], [None]
    monkeypatch.setattr(automation, "time", lambda: clock[0])

    def evaluate(seconds):
        clock[0] += seconds
        definitions = build_definitions(one.project, dg.in_process_executor)
        context = dg.build_sensor_context(instance, cursor[0], definitions=definitions)
        with dg.partition_loading_context(dynamic_partitions_store=instance):
            data = definitions.resolve_sensor_def("small_files").evaluate_tick(context)
        cursor[0] = data.cursor
        return [(request.job_name, request.partition_key) for request in data.run_requests]

    with open_instance(one.project) as instance:
        yield evaluate


def test_a_paper_runs_once_it_has_finished_copying(one, tick):
    assert tick(0) == tick(60) == []  # opening the UI on a new project starts nothing
    one.add_paper(SECOND, ["complete"])
    assert tick(5) == []
    (one.candidates / SECOND / "complete" / "late.py").write_text("x = 1")
    assert tick(18) == tick(18) == []
    assert tick(5) == [("small_paper", SECOND)]
    assert tick(60) == []


def test_nothing_is_spent_unless_the_spec_opts_in(one, tick, endpoint):
    one.use_endpoint(endpoint)
    tick(0)
    one.add_paper(SECOND, ["complete"])
    assert tick(5) == tick(60) == []
    one.change(watch=True)
    assert tick(5) == [("small_paper", SECOND)]


def test_a_removed_paper_is_published_away_and_a_finished_one_left_alone(one, tick):
    one.add_paper(SECOND, ["complete"])
    one.compute()
    assert tick(0) == tick(60) == []
    shutil.rmtree(one.papers / SECOND)
    assert tick(5) == [("small_summary", None)]


def test_a_paper_that_comes_back_is_published_again(one, tick, tmp_path):
    one.add_paper(SECOND, ["complete"])
    one.compute()
    tick(0)
    (one.papers / SECOND).rename(tmp_path / "aside")
    tick(5)
    one.compute()
    (tmp_path / "aside").rename(one.papers / SECOND)
    assert tick(5) == []
    assert tick(60) == [("small_summary", None)]


def test_a_change_to_the_example_runs_every_paper_and_the_results_say_what_waits(
    one, tick, endpoint
):
    one.add_paper(SECOND, ["complete"])
    one.use_endpoint(endpoint, ["example"])
    one.change(watch=True, generate=one.spec["generate"] | {"example": {"paper": FIRST}})
    one.compute()
    assert tick(0) == tick(60) == []
    (one.papers / FIRST / "rubric.json").write_text('[{"text": "It runs.", "importance": 3}]')
    tick(5)
    assert tick(60) == [("small_paper", FIRST), ("small_paper", SECOND)]
    assert run_paper_job(one, FIRST).success
    assert one.sql("SELECT paper, asset FROM failures") == [(SECOND, "rubrics")]


def test_a_job_that_the_budget_stops_leaves_the_means_published(one, endpoint):
    one.use_endpoint(endpoint)
    one.compute()
    before = one.column("SELECT rouge1 FROM leaderboard")
    one.add_paper(SECOND, ["complete"])
    one.change(budget_usd=0.0001)
    assert not run_paper_job(one, SECOND).success
    assert one.column("SELECT rouge1 FROM leaderboard") == before != [None]


def run_paper_job(small, paper):
    job = build_definitions(small.project, dg.in_process_executor).resolve_job_def("small_paper")
    with open_instance(small.project) as instance:
        instance.add_dynamic_partitions("small_papers", [paper])
        return job.execute_in_process(partition_key=paper, instance=instance, raise_on_error=False)


def test_the_schedule_runs_the_papers_with_work_left(one):
    one.compute()
    one.add_paper(SECOND, ["complete"])
    one.change(schedule="0 3 * * *")
    definitions = build_definitions(one.project, dg.in_process_executor)
    schedule = definitions.resolve_schedule_def("small_rerun")
    with open_instance(one.project) as instance:
        context = dg.build_schedule_context(
            instance, repository_def=definitions.get_repository_def()
        )
        requests = schedule.evaluate_tick(context).run_requests
    assert (schedule.cron_schedule, [r.partition_key for r in requests]) == ("0 3 * * *", [SECOND])


def graphql(port, query):
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/graphql",
        json.dumps({"query": query}).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["data"]


def test_the_real_daemon_shows_what_is_stale_and_runs_what_is_new(one, endpoint, rubrics):
    one.use_endpoint(endpoint)
    assert rubrics("run", one.spec_path).exit_code == 0

    def staleness(asset):
        node = f'assetNodeOrError(assetKey: {{path: ["small", "{asset}"]}})'
        status = f'{{... on AssetNode {{staleStatus(partition: "{FIRST}")}}}}'
        return graphql(port, f"{{{node} {status}}}")["assetNodeOrError"]["staleStatus"]

    with running_ui(one.root) as port:
        assert staleness("candidates") == staleness("judgments") == "FRESH"
        script = one.candidates / FIRST / "complete" / "extra.py"
        script.write_text("x = 1")
        wait_for(lambda: staleness("candidates") == "STALE")
        assert staleness("rubrics") == "FRESH"
        script.unlink()

        endpoint.requests.clear()
        one.change(watch={"settle_seconds": 1})
        (one.project.specs / "new.yaml").write_text(
            "{version: 1, name: later, papers: {path: ../papers}, watch: false}"
        )
        one.add_paper(SECOND, ["complete"])
        wait_for(lambda: "later" in json.dumps(graphql(port, "{assetNodes {groupName}}")))
        wait_for(lambda: SECOND in one.column("SELECT paper FROM scores"))

    assert one.column("SELECT n_papers FROM leaderboard") == [2]
    assert one.column(f"SELECT count(*) FROM llm_calls WHERE paper = '{SECOND}'") == [
        len(endpoint.requests)
    ]
