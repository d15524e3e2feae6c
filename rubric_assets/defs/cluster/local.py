"""`rubrics cluster`: the servers and two workers on this machine, or one worker for others."""

import os
import secrets
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import yaml
from filelock import FileLock, Timeout

from rubric_assets.defs.cluster.broker import Broker
from rubric_assets.defs.cluster.launching import check_cluster
from rubric_assets.defs.cluster.processes import Service, running, wait_until
from rubric_assets.defs.cluster.servers import postgres_server, redis_server, require_programs
from rubric_assets.defs.instance import open_instance
from rubric_assets.defs.settings import BROKER_VARIABLE, PROJECT_VARIABLE
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic
from rubric_assets.project import Project
from rubric_assets.template import template_file

_WORKERS = 2


@dataclass(frozen=True)
class LocalCluster:
    variables: dict[str, str]
    """With these in its environment, a command uses the cluster."""
    workers: list[Service]


@contextmanager
def local_cluster(project: Project) -> Iterator[LocalCluster]:
    """It sets the cluster's variables in this process too."""
    require_programs()
    # Not `project.dagster_home`, which may be this very folder, exported for an earlier start.
    home = project.root / "dagster_home" / "cluster"
    home.mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home / "running.lock", blocking=False))
        except Timeout:
            raise InputError(f"{home}: this project's cluster is running already") from None
        password = _password(home)
        _configure_dagster(home, stack.enter_context(postgres_server(home, password)))
        broker_url = stack.enter_context(redis_server(home, password))
        variables = {"DAGSTER_HOME": str(home), BROKER_VARIABLE: broker_url}
        os.environ.update(variables)
        environment = _worker_environment(project)
        workers = [
            stack.enter_context(
                running(_worker_command(), home / f"worker-{n}.log", env=environment, cwd=home)
            )
            for n in range(1, _WORKERS + 1)
        ]
        open_instance(project).dispose()  # Creates the tables, before several processes would.
        broker = Broker()
        wait_until(lambda: broker.count_workers() >= _WORKERS, *workers)
        yield LocalCluster(variables, workers)


def become_worker(project: Project) -> NoReturn:
    check_cluster()
    environment = _worker_environment(project)
    # Celery imports from the current folder, where a module of the project could shadow ours.
    os.chdir(project.dagster_home)
    os.execve(sys.executable, _worker_command(), environment)


def _password(home: Path) -> str:
    path = home / "password"
    if not path.exists():
        write_atomic(path, secrets.token_hex(16))
    return path.read_text().strip()


def _configure_dagster(home: Path, postgres_url: str) -> None:
    config = yaml.safe_load(template_file("dagster_home/dagster.yaml").read_bytes())
    config["storage"] = {"postgres": {"postgres_url": postgres_url}}
    # A run only waits for its steps here, so more of them can be open.
    config["concurrency"] = {"runs": {"max_concurrent_runs": 2 * _WORKERS}}
    heading = "# `rubrics cluster` writes this file each time it starts.\n"
    write_atomic(home / "dagster.yaml", heading + yaml.safe_dump(config))


def _worker_command() -> list[str]:
    return [
        *(sys.executable, "-m", "celery", "--quiet", "--app", "rubric_assets.defs.cluster.worker"),
        *("worker", "--concurrency", "1", "--hostname", f"{uuid.uuid4().hex[:6]}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "warning"),
    ]


def _worker_environment(project: Project) -> dict[str, str]:
    return os.environ | {
        PROJECT_VARIABLE: str(project.root),
        "DAGSTER_HOME": str(project.dagster_home.resolve()),
    }
