"""`rubrics ui`: Dagster's web server and daemon, the reports, and reloading when specs change."""

import os
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

from rubric_assets.defs.catalog import load_experiments
from rubric_assets.defs.experiment import Experiment
from rubric_assets.defs.instance import open_instance
from rubric_assets.defs.settings import PROJECT_VARIABLE, REPORTS_VARIABLE
from rubric_assets.errors import InputError
from rubric_assets.files import file_signature
from rubric_assets.project import Project

HOST = "127.0.0.1"
LOCATION = "rubric_assets.definitions"
_SECONDS_BETWEEN_LOOKS = 2
_LOG = "ui.log"


def serve(project: Project, port: int, say: Callable[[str], None], *, open_browser: bool) -> int:
    """Returns Dagster's exit status."""
    if _is_listening(port):
        raise InputError(f"port {port} is in use; is the UI open already? Or choose another --port")
    loaded = _specs_state(project)
    with open_instance(project) as instance:
        for _, experiment in load_experiments(project):
            if isinstance(experiment, Experiment):
                experiment.sync_partitions(instance, experiment.open_study())
    with _serving_reports(project) as reports_url, _dagster(project, port, reports_url) as dagster:
        is_up = False
        while not _has_ended(dagster):
            if not is_up and (is_up := _is_listening(port)):
                say(f"The UI is at http://{HOST}:{port}. Ctrl-C stops it.")
                if open_browser:
                    threading.Thread(
                        target=webbrowser.open, args=[f"http://{HOST}:{port}"], daemon=True
                    ).start()
            if is_up and (state := _specs_state(project)) != loaded:
                with suppress(DagsterGraphQLClientError):  # tried again at the next look
                    DagsterGraphQLClient(HOST, port).reload_repository_location(LOCATION)
                    loaded = state
                    say("The specs changed, and were reloaded.")
        if dagster.returncode:
            say(f"Dagster ended with an error; see {project.dagster_home / _LOG}")
        return dagster.returncode


def _specs_state(project: Project) -> list[tuple[str, bool]]:
    """A spec also changes when a folder that it lacked appears."""
    return [
        (file_signature(path), isinstance(experiment, Experiment))
        for path, experiment in load_experiments(project)
    ]


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_BETWEEN_LOOKS)
    return process.returncode is not None


@contextmanager
def _dagster(project: Project, port: int, reports_url: str) -> Iterator[subprocess.Popen[bytes]]:
    environment = os.environ | {
        "DAGSTER_HOME": str(project.dagster_home),
        PROJECT_VARIABLE: str(project.root),
        REPORTS_VARIABLE: reports_url,
        # Dagster advises its `dg` tool, which users of `rubrics ui` cannot act on.
        "PYTHONWARNINGS": "ignore:Function `dev_command` is superseded",
    }
    # Started in Dagster's home, as a module in the project folder could shadow one of ours.
    command = [sys.executable, "-m", "dagster", "dev", "-m", LOCATION, "-h", HOST, "-p", str(port)]
    # A background job inherits SIGINT as ignored, and Dagster would then ignore SIGTERM too.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    # Each run prints every one of its events, which are all in the UI.
    with (project.dagster_home / _LOG).open("wb") as log:
        process = subprocess.Popen(
            [*command, "--log-level", "warning"],
            env=environment,
            cwd=project.dagster_home,
            stdout=log,
            stderr=log,
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


class _ReportHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line in the terminal."""

    def handle(self) -> None:
        with suppress(ConnectionError):  # the reader closed the tab
            super().handle()


@contextmanager
def _serving_reports(project: Project) -> Iterator[str]:
    handler = partial(_ReportHandler, directory=str(project.reports))
    with ThreadingHTTPServer((HOST, 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}"
        server.shutdown()
