"""The project's Dagster instance, shared by the command line, the UI and the daemon."""

import os
import socket

import dagster as dg
from filelock import FileLock

from rubric_assets.files import write_atomic
from rubric_assets.project import Project
from rubric_assets.template import template_file

_PROCESS_TAG = "rubrics/process"


def open_instance(project: Project) -> dg.DagsterInstance:
    home = project.dagster_home
    # Two processes that create the instance's databases at once corrupt them.
    with FileLock(home / "lock"):
        if not (home / "dagster.yaml").exists():
            write_atomic(
                home / "dagster.yaml", template_file("dagster_home/dagster.yaml").read_bytes()
            )
        instance = dg.DagsterInstance.from_config(str(home))
        fail_abandoned_runs(instance)
    return instance


def process_tag() -> dict[str, str]:
    return {_PROCESS_TAG: f"{socket.gethostname()}:{os.getpid()}"}


def fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """A killed run stays "in progress", and would hold its place in the queue for ever."""
    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        host, _, pid = run.tags.get(_PROCESS_TAG, "").rpartition(":")
        if host == socket.gethostname() and not _is_alive(int(pid)):
            instance.report_run_failed(run, "Its process ended. A rerun resumes the work.")


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
