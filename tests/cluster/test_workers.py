"""Real Redis, Postgres and two workers, against the same commands in one process."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from unittest import mock

import dagster as dg
import pytest
from click.testing import CliRunner

from rubric_assets.cli import main
from rubric_assets.errors import InputError
from tests.support.projects import FIRST, SmallProject, is_judging, respond
from tests.support.server import LoopbackServer, error
from tests.support.ui import wait_for

pytestmark = pytest.mark.timeout(400)

CONCURRENCY = 4
TABLES = ("rubrics", "criteria", "judgments", "scores", "metrics", "summaries", "check_results")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return SmallProject(tmp_path_factory.mktemp("shared"))


@pytest.fixture(scope="module")
def cluster(shared):
    try:
        from rubric_assets.defs.cluster.local import local_cluster
        from rubric_assets.defs.cluster.servers import require_programs

        require_programs()
    except InputError as missing:
        pytest.skip(str(missing))
    outside = dict(os.environ)
    with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"), local_cluster(shared.project) as started:
        os.environ.clear()
        os.environ.update(outside)
        yield started
    assert all(worker.process.poll() is not None for worker in started.workers)
    assert not (shared.root / "dagster_home/cluster/postgres/data/postmaster.pid").exists()


@pytest.fixture(scope="module")
def instance(cluster):
    with dg.DagsterInstance.from_config(cluster.variables["DAGSTER_HOME"]) as opened:
        yield opened


class Gate:
    """Answers so many calls of the judge, and keeps the rest in flight until it is opened."""

    def __init__(self, answered):
        self.left, self.is_open = answered, False

    async def __call__(self, body):
        self.left -= is_judging(body)
        while self.left < 0 and not self.is_open:
            await asyncio.sleep(0.05)
        return respond(body)


def run(project, *options, variables=None):
    with chdir(project.root):
        arguments = ["run", str(project.spec_path), "--json", *options]
        return CliRunner().invoke(main, arguments, env=variables, catch_exceptions=False)


def summary(result):
    fields = json.loads(result.stdout)
    return {name: fields[name] for name in fields.keys() - {"runs", "database", "report"}}


def messages(instance, runs):
    return [entry.message for run in runs for entry in instance.all_logs(run.run_id)]


def counted_calls(project):
    responses = project.project.responses
    return len([*responses.glob("fresh/*.json"), *responses.glob("calls/*/*.json")])


def open_runs(instance):
    return instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))


def both_workers_judge(instance):
    started = messages(instance, open_runs(instance))
    return started.count('Started execution of step "small__judgments".') == 2


def test_a_run_from_the_definitions_that_the_ui_loads_goes_to_the_workers(
    cluster, shared, instance
):
    instance.add_dynamic_partitions("small_papers", [FIRST])
    command = [sys.executable, "-m", "dagster", "asset", "materialize"]
    options = ["-m", "rubric_assets.definitions", "--select", "small/parsed_papers"]
    subprocess.run(
        [*command, *options, "--partition", FIRST],
        env=os.environ | cluster.variables,
        cwd=shared.root,
        check=True,
        timeout=240,
    )

    (latest,) = instance.get_runs(limit=1)
    assert latest.is_success
    assert "small__parsed_papers in celery worker" in " ".join(messages(instance, [latest]))


def test_a_worker_joins_from_the_command_line(cluster, shared):
    from rubric_assets.defs.cluster.broker import Broker

    command = [sys.executable, "-m", "rubric_assets", "cluster", "--worker"]
    with mock.patch.dict(os.environ, cluster.variables):
        with subprocess.Popen(command, cwd=shared.root) as worker:
            try:
                wait_for(lambda: Broker().count_workers() == 3)
            finally:
                worker.terminate()
        wait_for(lambda: Broker().count_workers() == 2)


def test_offline_calls_no_model_and_a_stop_ends_as_in_one_process(cluster, shared, tmp_path):
    alone = SmallProject(tmp_path, papers=[FIRST])
    with LoopbackServer(lambda _: error(401, "Incorrect API key")) as server:
        for project in (alone, shared):
            project.use_endpoint(server)
            project.change(papers={"path": "../papers", "only": [FIRST]})
        expected, found = run(alone), run(shared, variables=cluster.variables)
        calls = server.calls
        offline = run(shared, "--offline", variables=cluster.variables)
    shared.change(papers={"path": "../papers"})

    assert (found.exit_code, summary(found)) == (1, summary(expected))
    assert "Incorrect API key" in summary(found)["stopped"]
    assert (offline.exit_code, server.calls) == (1, calls)
    assert summary(offline)["stopped"].startswith("offline")


def test_ctrl_c_stops_the_workers_calls(cluster, shared, instance):
    def interrupt():
        wait_for(lambda: gate.left < 0 and both_workers_judge(instance))
        os.kill(os.getpid(), signal.SIGINT)

    gate, before = Gate(answered=0), counted_calls(shared)
    with LoopbackServer(gate) as server, ThreadPoolExecutor() as background:
        shared.use_endpoint(server, concurrency=CONCURRENCY)
        interrupting = background.submit(interrupt)
        result = run(shared, variables=cluster.variables)
        interrupting.result()
        runs = instance.get_runs(limit=2)
        wait_for(lambda: sum("Stopping once" in m for m in messages(instance, runs)) == 2, 60)
        calls, gate.is_open = server.calls, True
        ended = 'Execution of step "small__judgments" failed.'
        wait_for(lambda: messages(instance, runs).count(ended) == 2, 60)

    assert counted_calls(shared) == before + calls
    assert result.exit_code == 1
    assert not open_runs(instance)
    assert server.calls == calls


def test_a_worker_killed_midway_changes_no_result(cluster, shared, instance, tmp_path):
    def kill_a_worker():
        try:
            wait_for(lambda: gate.left < 0 and both_workers_judge(instance))
            cluster.workers[0].process.kill()
            cluster.workers[0].process.wait()
        finally:
            gate.is_open = True

    def requests():
        counted = Counter(json.dumps(body, sort_keys=True) for body in server.requests)
        server.requests.clear()
        return counted

    alone, gate = SmallProject(tmp_path), Gate(answered=3 * CONCURRENCY)
    with LoopbackServer(gate) as server, ThreadPoolExecutor() as background:
        for project in (alone, shared):
            project.use_endpoint(server, concurrency=CONCURRENCY)
        killing = background.submit(kill_a_worker)
        found, asked = run(shared, variables=cluster.variables), requests()
        killing.result()
        expected, needed = run(alone), requests()

    assert (found.exit_code, summary(found)) == (0, summary(expected))
    for table in TABLES:
        everything = f"SELECT * EXCLUDE (cell) FROM {table} ORDER BY ALL"
        assert shared.sql(everything) == alone.sql(everything) != [], table
    assert asked.keys() == needed.keys()
    assert (asked - needed).total() <= CONCURRENCY < needed.total() / 10
    runs = map(instance.get_run_by_id, json.loads(found.stdout)["runs"])
    assert sum("judgments lost its worker" in m for m in messages(instance, runs)) == 1
