"""Programs that run for as long as a `with` block, and write to a log."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from billiard.util import set_pdeathsig

from rubric_assets.errors import RubricsError

_SECONDS_TO_START = 180
_SECONDS_TO_STOP = 10
_LOG_LINES_SHOWN = 10


@dataclass(frozen=True)
class Service:
    process: subprocess.Popen[bytes]
    log: Path


def wait_until(is_ready: Callable[[], bool], *services: Service) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while not is_ready():
        for service in services:
            if service.process.poll() is not None or time.monotonic() > deadline:
                log = service.log
                lines = log.read_text(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
                raise RubricsError("\n".join([f"{log.stem} did not start. {log} ends:", *lines]))
        time.sleep(0.1)


@contextmanager
def running(
    command: Sequence[str], log: Path, stop: signal.Signals = signal.SIGTERM, **options: Any
) -> Iterator[Service]:
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Out of Ctrl-C's reach, so that we stop the programs in order.
            start_new_session=True,
            preexec_fn=partial(_stop_with_parent, stop),
            **options,
        )
    try:
        yield Service(process, log)
    finally:
        try:
            _signal_group(process, stop)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
        finally:
            _signal_group(process, signal.SIGKILL)
            process.wait()


def _stop_with_parent(stop: signal.Signals) -> None:
    with suppress(OSError):  # Only Linux has it.
        set_pdeathsig(stop)


def _signal_group(process: subprocess.Popen[bytes], number: signal.Signals) -> None:
    if process.poll() is None:
        os.killpg(process.pid, number)
