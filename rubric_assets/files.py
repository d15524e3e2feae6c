"""Reading, hashing and safely writing files."""

import hashlib
import json
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from rubric_assets.errors import InputError

MEGABYTE = 1024 * 1024
_LARGEST_HASHED = 64 * MEGABYTE


def decode(data: bytes) -> str:
    """Text with `\\n` line ends: by its byte order mark, else UTF-8, else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    if not data:
        return ""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        if path.stat().st_size > limit_mb * MEGABYTE:
            raise InputError(f"{path}: the file is larger than the limit of {limit_mb} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: Path, limit_mb: int) -> str:
    return decode(read_bytes(path, limit_mb))


def digest(*parts: object) -> str:
    """A hash of JSON-like values that is the same on every machine."""
    canonical = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:32]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_atomic(path: Path, content: str | bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)


def cache_dir() -> Path:
    """Holds what is free to recompute, shared by all projects on this machine."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("RUBRICS_CACHE") or user_cache_path("rubric-assets"))


def files_under(path: Path) -> list[Path]:
    """The path itself, and all that lies under it but for Git's own files."""
    entries = [path]
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name != ".git"]
        entries.extend(Path(folder, name) for name in (*subfolders, *names))
    return sorted(entry for entry in entries if os.path.exists(entry))  # noqa: PTH110


def file_signature(path: Path) -> str:
    """Changes when a file, or any file under a folder, is written. It reads no content."""
    stamps = []
    for entry in files_under(path):
        with suppress(FileNotFoundError):
            status = entry.stat()
            if not stat.S_ISDIR(status.st_mode):
                # The change time moves even when a copy keeps the size and the modification time.
                stamps.append((str(entry), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest(stamps)


def content_digest(*paths: Path) -> str:
    """A hash of the bytes of these files and folders. It follows no link inside a folder."""
    return digest(
        [
            (str(entry.relative_to(path)), _content(entry, is_given=entry == path))
            for path in paths
            for entry in files_under(path)
            if entry.is_file() and "__pycache__" not in entry.parts
        ]
    )


def _content(path: Path, is_given: bool) -> object:
    if not is_given and path.is_symlink():
        return str(path.readlink())
    status = path.stat()
    # Checkpoints and data sets: no reader takes a file so large from a folder.
    if (not is_given and status.st_size > _LARGEST_HASHED) or not os.access(path, os.R_OK):
        return status.st_size, status.st_mtime_ns
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_digest() -> str:
    """A hash of all our source, so that derived results follow it."""
    return content_digest(Path(__file__).parent)
