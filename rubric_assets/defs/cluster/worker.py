"""The Celery app of a worker: a parent that holds the lease on a step, and a child that runs it."""

import json
import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dagster as dg
from celery import Task, signals
from celery.exceptions import Ignore, Reject
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task
from redis import RedisError
from sqlalchemy.exc import SQLAlchemyError

from rubric_assets.defs.cluster.broker import CELERY_SETTINGS, Broker
from rubric_assets.errors import RubricsError

_SECONDS_BETWEEN_LOOKS = 2
_MOST_DELIVERIES = 3
_taken: list[Any] = []


class _Step(Task):
    def __call__(self, **message: Any) -> Any:
        # Dagster keeps the last job's definitions, which a spec edited since has made wrong. The
        # public way round, a new process for each step, takes seconds a step.
        ReconstructableJob.get_definition.cache_clear()
        ReconstructableJob.get_repository_definition.cache_clear()
        step: Any = dg.deserialize_value(json.dumps(message["execute_step_args_packed"]))
        with dg.DagsterInstance.from_ref(step.instance_ref) as instance:
            if _is_wanted(instance, step.run_id):
                self._note_delivery(instance, step)
                with suppress(dg.DagsterExecutionInterruptedError, KeyboardInterrupt):  # noqa: SIM117
                    with _interrupted_unless_wanted(instance, step.run_id):
                        return self.run(**message)
                if _is_wanted(instance, step.run_id):
                    raise Reject("this worker was told to stop", requeue=True)
        self.backend.mark_as_revoked(self.request.id, "its run has ended")
        raise Ignore

    def _note_delivery(self, instance: dg.DagsterInstance, step: Any) -> None:
        name, deliveries = step.step_keys_to_execute[0], Broker().count_delivery(self.request.id)
        if deliveries > _MOST_DELIVERIES:
            raise RubricsError(
                f"{_MOST_DELIVERIES} workers died in {name}; did they run out of memory?"
            )
        if deliveries > 1:
            message = f"{name} lost its worker, and {self.request.hostname} takes it up."
            instance.report_engine_event(message, instance.get_run_by_id(step.run_id))


def _is_wanted(instance: dg.DagsterInstance, run_id: str) -> bool:
    run = instance.get_run_by_id(run_id)
    return run is not None and run.status == dg.DagsterRunStatus.STARTED


@contextmanager
def _interrupted_unless_wanted(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Celery cancels only steps that have not begun. One that has would go on spending money."""
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(SQLAlchemyError):
                if not _is_wanted(instance, run_id) and not ended.is_set():
                    os.kill(os.getpid(), signal.SIGINT)
                    return  # A second one would drop the calls in flight.

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _renew_leases(name: str) -> None:
    """Celery hands a step out again a fixed time after it was taken, dead worker or not.

    Moving that time on for as long as we live lets it be seconds, though a step can take hours.
    """
    broker = Broker()
    while True:
        try:
            for request in list(_taken):
                if request.acknowledged:
                    _taken.remove(request)
                else:
                    broker.renew_lease(request.message.delivery_tag)
            broker.announce_worker(name)
        except RedisError as error:
            logging.getLogger(__name__).warning("cannot reach Redis: %s", error)
        time.sleep(_SECONDS_BETWEEN_LOOKS)


@signals.task_received.connect
def _note_taken(request: Any, **_: Any) -> None:
    _taken.append(request)


@signals.worker_ready.connect
def _start_renewing(sender: Any, **_: Any) -> None:
    threading.Thread(target=_renew_leases, args=[sender.hostname], daemon=True).start()


app = make_app({"broker": Broker().url, "backend": Broker().url, "config_source": CELERY_SETTINGS})
create_task(app, base=_Step)
