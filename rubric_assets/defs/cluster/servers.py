"""Redis and Postgres on loopback, each behind a password."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psycopg2
import redis

from rubric_assets.defs.cluster.processes import running, wait_until
from rubric_assets.errors import InputError, RubricsError

_HOST = "127.0.0.1"
_REDIS_PORT, _POSTGRES_PORT = 16379, 15432
_DEBIAN_POSTGRES = Path("/usr/lib/postgresql")


def require_programs() -> None:
    found = {"redis-server": shutil.which("redis-server"), "postgres": _postgres_programs()}
    if missing := [name for name, path in found.items() if not path]:
        raise InputError(
            f"a cluster needs {' and '.join(missing)} on the PATH. To install Redis and Postgres:\n"
            "  Debian, Ubuntu:  sudo apt install redis-server postgresql\n"
            "  macOS:           brew install redis postgresql"
        )


@contextmanager
def redis_server(home: Path, password: str) -> Iterator[str]:
    """Yields its URL. It saves nothing: the queue is of no use once the runs have ended."""
    port, config = _free_port(_REDIS_PORT), home / "redis.conf"
    config.write_text(f'bind {_HOST}\nport {port}\nrequirepass {password}\nsave ""\n')
    url = f"redis://:{password}@{_HOST}:{port}/0"
    with running(["redis-server", str(config)], home / "redis.log", cwd=home) as service:
        wait_until(partial(_redis_answers, url), service)
        yield url


@contextmanager
def postgres_server(home: Path, password: str) -> Iterator[str]:
    """Yields its URL."""
    folder, port, programs = home / "postgres", _free_port(_POSTGRES_PORT), _postgres_programs()
    folder.mkdir(exist_ok=True)
    (folder / "password").write_text(password)
    with _as_postgres_user(folder) as (seen_as, options):
        if not (folder / "data").exists():
            _create_database(folder, seen_as, options)
        command = [f"{programs}/postgres", "-D", f"{seen_as}/data", "-h", _HOST, "-p", str(port)]
        # No Unix socket; and SIGINT, as on SIGTERM it waits for its clients to leave.
        with running([*command, "-k", ""], home / "postgres.log", signal.SIGINT, **options) as up:
            address = f"rubrics:{password}@{_HOST}:{port}/postgres"
            wait_until(partial(_postgres_answers, f"postgresql://{address}"), up)
            yield f"postgresql+psycopg2://{address}"


def _postgres_programs() -> Path | None:
    if on_path := shutil.which("postgres"):
        return Path(on_path).resolve().parent
    installed = (path.parent for path in _DEBIAN_POSTGRES.glob("[0-9]*/bin/postgres"))
    return max(installed, key=lambda folder: float(folder.parent.name), default=None)


@contextmanager
def _as_postgres_user(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Postgres refuses root. Yields the folder's path for it, and how to start its programs."""
    if os.geteuid() != 0:
        yield str(folder), {}
        return
    try:
        user = pwd.getpwnam("postgres")
    except KeyError:
        user = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
    # That user cannot pass through root's private folders, so it is handed its own one open.
    handle = os.open(folder, os.O_RDONLY)
    options = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": [], "cwd": "/"}
    try:
        yield f"/proc/self/fd/{handle}", options | {"pass_fds": [handle]}
    finally:
        os.close(handle)


def _create_database(folder: Path, seen_as: str, options: dict[str, Any]) -> None:
    shutil.rmtree(folder / "new", ignore_errors=True)
    command = [
        *(f"{_postgres_programs()}/initdb", "-D", f"{seen_as}/new", "-E", "UTF8", "--no-locale"),
        *("-U", "rubrics", "--auth", "scram-sha-256", "--pwfile", f"{seen_as}/password"),
    ]
    created = subprocess.run(command, capture_output=True, text=True, **options)
    if created.returncode:
        raise RubricsError(f"{folder}: initdb failed: {created.stderr.strip()}")
    (folder / "new").rename(folder / "data")


def _free_port(preferred: int) -> int:
    """The same port each time, if it can be, keeps a user's exported variables right."""
    with suppress(OSError), socket.create_server((_HOST, preferred)):
        return preferred
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def _redis_answers(url: str) -> bool:
    with suppress(redis.RedisError), redis.Redis.from_url(url) as client:
        return bool(client.ping())
    return False


def _postgres_answers(url: str) -> bool:
    with suppress(psycopg2.OperationalError), closing(psycopg2.connect(url)):
        return True
    return False
