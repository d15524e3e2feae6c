"""The runs of `rubrics run` on the workers, several at a time."""

import os
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import dagster as dg

from rubric_assets.defs.cluster.broker import Broker
from rubric_assets.defs.cluster.executor import NO_WORKER
from rubric_assets.defs.cluster.job import JobRecipe
from rubric_assets.defs.instance import process_tag
from rubric_assets.defs.launching import RunResult, assets_of
from rubric_assets.defs.settings import BROKER_VARIABLE
from rubric_assets.errors import InputError
from rubric_assets.study.study import Study

# A second run fills a worker's gaps between the steps of the first.
_RUNS_PER_WORKER = 2
_SECONDS_BETWEEN_LOOKS = 0.5
_PARTITION_TAG = "dagster/partition"


def check_cluster() -> None:
    broker = Broker()
    with broker.explaining_errors():
        broker.count_workers()
    if not os.environ.get("DAGSTER_HOME"):
        raise InputError(
            f"{BROKER_VARIABLE} is set, so set DAGSTER_HOME too: to the cluster's Dagster home, "
            "whose dagster.yaml names Postgres. `rubrics cluster` prints both"
        )


@contextmanager
def on_workers(
    study: Study, instance: dg.DagsterInstance, say: Callable[[str], None]
) -> Iterator["OnWorkers"]:
    broker = Broker()
    _configure_logging_once(instance)
    with broker.explaining_errors():
        try:
            yield OnWorkers(study, instance, broker, say)
        except BaseException:
            broker.count_workers()  # When the whole cluster is gone, that is the thing to say.
            _cancel_own_runs(instance)
            raise


def _configure_logging_once(instance: Any) -> None:
    """Each run would call `dictConfig`, which deadlocks with a run that logs in another thread."""
    handlers = instance.get_yaml_python_handlers()
    instance.get_yaml_python_handlers = lambda: handlers


def _cancel_own_runs(instance: dg.DagsterInstance) -> None:
    """The workers see this, and stop their steps."""
    for run in instance.get_runs(dg.RunsFilter(tags=process_tag())):
        if not run.is_finished:
            instance.report_run_canceled(run, "`rubrics run` was stopped. A rerun resumes it.")


class OnWorkers:
    def __init__(
        self, study: Study, instance: dg.DagsterInstance, broker: Broker, say: Callable[[str], None]
    ) -> None:
        self._instance, self._broker, self._say = instance, broker, say
        self._recipe = JobRecipe(
            project=str(study.project.root),
            spec_path=str(study.spec_file.path),
            spec_text=study.spec_file.text,
            listener=uuid.uuid4().hex,
        )
        self._ended: SimpleQueue[RunResult | Exception] = SimpleQueue()
        self._workers: int | None = None

    def launch(self, requests: Iterable[dg.RunRequest]) -> Iterator[RunResult]:
        waiting, running = iter(requests), 0
        while True:
            places = _RUNS_PER_WORKER * max(self._count_workers(), 1) - running
            for request in islice(waiting, max(places, 0)):
                # A daemon, as Ctrl-C must not wait for a step that no worker will ever take.
                threading.Thread(target=self._execute, args=[request], daemon=True).start()
                running += 1
            if not running:
                return
            if ended := self._wait():
                running -= 1
                yield ended

    def _count_workers(self) -> int:
        workers = self._broker.count_workers()
        if workers != self._workers:
            self._say(f"Workers connected: {workers}" if workers else NO_WORKER)
        self._workers = workers
        return workers

    def _wait(self) -> RunResult | None:
        ended = None
        with suppress(Empty):
            ended = self._ended.get(timeout=_SECONDS_BETWEEN_LOOKS)
        for text in self._broker.hear(self._recipe.listener):
            self._say(text)
        if isinstance(ended, Exception):
            raise ended
        return ended

    def _execute(self, request: dg.RunRequest) -> None:
        paper = request.partition_key
        tags = {**request.tags, **({_PARTITION_TAG: paper} if paper else {})}
        try:
            job = replace(self._recipe, assets=assets_of(request)).reconstructable()
            self._ended.put(dg.execute_job(job, self._instance, request.run_config, tags))
        except Exception as error:
            self._ended.put(error)
