"""The real `rubrics ui`, with its daemon, stopped for certain at the end."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=150):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return value


@contextmanager
def running_ui(folder):
    port, log = free_port(), folder / "ui.log"
    command = [sys.executable, "-m", "rubric_assets", "ui", "--no-browser", "--port", str(port)]
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # As a shell starts a background job.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
        )
    try:
        wait_for(lambda: "The UI is at" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield port
        process.terminate()
        process.wait(90)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
