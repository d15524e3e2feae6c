"""Running a program on a prompt: with no shell, in a folder of its own, for a limited time."""

import asyncio
import os
import re
import shlex
import shutil
import signal
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from rubric_assets.errors import StopRunError
from rubric_assets.files import MEGABYTE, decode
from rubric_assets.llm.refusals import Cause, RefusalError

_OUTPUT_LIMIT_MB = 20
_WATCH_S = 0.2
_COMPLAINT_CHARACTERS = 400
_SHELL_SIGNS = ("|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True)
class Output:
    printed: str
    left: str | None
    """The text of the file that was asked for, if the program left it."""


def arguments_of(command: str) -> list[str]:
    """Split as a shell would, with paths made absolute: the program starts in another folder."""
    try:
        program, *rest = shlex.split(command) or [""]
    except ValueError as error:
        raise StopRunError(f"the command cannot be read: {error}") from None
    if signs := [word for word in rest if word in _SHELL_SIGNS]:
        raise StopRunError(f"a command runs with no shell, so `{signs[0]}` needs a script")
    found = shutil.which(os.path.expanduser(program))  # noqa: PTH111 (Path drops the ./)
    if found is None:
        raise StopRunError(f"the program `{program}` is not on PATH, or may not be run")
    return [str(Path(found).absolute()), *map(_absolute_if_a_file, rest)]


async def run_program(
    arguments: list[str], prompt: str, timeout_s: float, files: Mapping[str, str], leave: str | None
) -> Output:
    # Files and not pipes, which a child that outlives the program would hold open.
    with (
        tempfile.TemporaryDirectory(prefix="rubrics-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        for name, text in files.items():
            Path(folder, name).write_bytes(text.encode(errors="replace"))
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        try:
            process = await asyncio.create_subprocess_exec(
                *arguments,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=os.environ | {"PWD": folder},
                start_new_session=True,
            )
        except OSError as error:
            raise StopRunError(f"{arguments[0]} cannot be started: {error.strerror}") from None
        try:
            await _until_it_ends(process, timeout_s, (stdout, stderr))
        finally:
            _end_with_children(process)
            await process.wait()
        if process.returncode:
            said = _without_secrets(_text(stderr) or _text(stdout))[-_COMPLAINT_CHARACTERS:]
            raise RefusalError(Cause.HICCUP, f"it ended with status {process.returncode}: {said}")
        return Output(_text(stdout), _left(Path(folder, leave)) if leave else None)


async def _until_it_ends(
    process: asyncio.subprocess.Process, timeout_s: float, outputs: tuple[IO[bytes], ...]
) -> None:
    clock = asyncio.get_running_loop().time
    deadline = clock() + timeout_s
    while process.returncode is None:
        if clock() > deadline:
            raise RefusalError(Cause.TIMEOUT, f"it was ended after {timeout_s:g} s (timeout_s)")
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _WATCH_S)
        if any(os.fstat(file.fileno()).st_size > _OUTPUT_LIMIT_MB * MEGABYTE for file in outputs):
            raise RefusalError(Cause.TOO_LONG, f"it printed more than {_OUTPUT_LIMIT_MB} MB")


def _end_with_children(process: asyncio.subprocess.Process) -> None:
    import psutil

    # Agents start their tools in process groups of their own.
    with suppress(psutil.Error):
        running = process.returncode is None
        for child in psutil.Process(process.pid).children(recursive=True) if running else ():
            with suppress(psutil.Error):
                child.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _absolute_if_a_file(word: str) -> str:
    """A bare word, such as `exec`, is never taken for a file."""
    path = os.path.expanduser(word)  # noqa: PTH111 (Path fails on an unknown ~name)
    return str(Path(path).absolute()) if set(word) & set("./") and os.path.isfile(path) else word  # noqa: PTH113


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return _COLOUR.sub("", decode(file.read())).strip()


def _left(path: Path) -> str | None:
    """A link is not followed: it could lead to any file of the user's."""
    with suppress(OSError):
        plain = path.is_file() and not path.is_symlink()
        if plain and path.stat().st_size <= _OUTPUT_LIMIT_MB * MEGABYTE:
            return decode(path.read_bytes())
    return None


def _without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, f"${name}")
    return text
