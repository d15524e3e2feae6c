"""The files of a folder or an archive, seen alike. Nothing is ever extracted to disk."""

import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from rubric_assets.corpus import limits
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE

ARCHIVE_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tar", ".zip")
LINK = "link"
OUTSIDE = "leads outside the archive"
_SPECIAL = "not a regular file"
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


@dataclass(frozen=True)
class File:
    path: str
    size: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Refused:
    """A member that is never opened. A folder's path ends with a slash."""

    path: str
    reason: str
    size: int = 0


Entry = File | Refused


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ARCHIVE_SUFFIXES)


@contextmanager
def open_tree(path: Path, prune: Callable[[str], str | None]) -> Iterator[list[Entry]]:
    """List the files, in the order that is cheapest to read them in.

    `prune` gives the reason why a folder on disk, by its name, need not be entered.
    """
    if path.is_dir():
        yield _within_limits(path, _walk(path, "", prune))
        return
    try:
        if _is_zip(path):
            with zipfile.ZipFile(path) as zipped:
                yield _within_limits(path, _zip_entries(zipped))
        else:
            with tarfile.open(path, tarinfo=_BoundedHeader) as tarred:
                yield _within_limits(path, _tar_entries(tarred))
    except (*_DAMAGE, NotImplementedError, UnicodeDecodeError, RecursionError) as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{error.filename}: {error.strerror}") from error
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
        raise InputError(f"{path}: the archive is damaged or incomplete ({cause})") from error


def under(entries: Iterable[Entry], folder: str) -> list[Entry]:
    """The entries inside `folder` (which ends with a slash), relative to it."""
    return [
        replace(entry, path=entry.path.removeprefix(folder))
        for entry in entries
        if entry.path.startswith(folder) and entry.path != folder
    ]


def on_disk(location: Path, path: str) -> File:
    return File(path, location.stat().st_size, lambda: location.open("rb"))


def _is_zip(path: Path) -> bool:
    # zipfile.is_zipfile looks at the end, and so also accepts a tar that ends with a zip.
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _within_limits(path: Path, entries: Iterable[Entry]) -> list[Entry]:
    """Check while listing, so that a bomb is refused from its headers."""
    room = max(limits.UNPACKED_MB * MEGABYTE, limits.UNPACKED_RATIO * path.stat().st_size)
    packed = path.is_file()
    listed: list[Entry] = []
    unpacked = 0
    for entry in entries:
        listed.append(entry)
        unpacked += entry.size
        if len(listed) > limits.FILES:
            raise InputError(f"{path}: it holds more than the limit of {limits.FILES:,} files")
        if entry.path.count("/") > limits.FOLDER_DEPTH:
            raise InputError(
                f"{path}: {entry.path[:60]}… is nested deeper than the limit of "
                f"{limits.FOLDER_DEPTH} folders"
            )
        if packed and unpacked > room:
            raise InputError(
                f"{path}: it unpacks to more than the limit of {room // MEGABYTE:,} MB for an "
                "archive of its size. If you trust it, unpack it and give the folder"
            )
    return listed


def _walk(folder: Path, prefix: str, prune: Callable[[str], str | None]) -> Iterator[Entry]:
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for child in children:
        path = prefix + _printable(child.name)
        if child.is_symlink():
            yield Refused(path, LINK)
        elif child.is_file():
            yield on_disk(Path(child.path), path)
        elif not child.is_dir():
            yield Refused(path, _SPECIAL)
        elif reason := prune(child.name):
            yield Refused(f"{path}/", reason)
        elif path.count("/") >= limits.FOLDER_DEPTH:
            yield Refused(f"{path}/", "nested too deeply")
        else:
            yield from _walk(Path(child.path), f"{path}/", prune)


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError(f"{archive.filename}: the archive is encrypted")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile does not bound what the other methods unpack to.
            raise InputError(f"{archive.filename}: only zip's usual compression, deflate, is read")
        if not member.filename.endswith(("/", "\\")):
            link = stat.S_ISLNK(member.external_attr >> 16)
            file = File(member.filename, member.file_size, partial(archive.open, member))
            yield _confined(Refused(member.filename, LINK) if link else file)


def _tar_entries(archive: tarfile.TarFile) -> Iterator[Entry]:
    for count, member in enumerate(archive):
        if count > 2 * limits.FILES:
            raise InputError(f"{archive.name!s}: it holds more than {limits.FILES:,} folders")
        if member.isfile():
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, member))
            yield _confined(File(member.name, member.size, opener))
        elif not member.isdir():
            link = member.issym() or member.islnk()
            yield _confined(Refused(member.name, LINK if link else _SPECIAL))
    # tarfile takes a missing or broken header for the end of the archive.
    stream = cast(IO[bytes], archive.fileobj)
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.TarError("it has no end mark")


def _confined(entry: Entry) -> Entry:
    name = _printable(entry.path.replace("\\", "/"))
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if not parts or ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        return Refused(name, OUTSIDE, entry.size)
    return replace(entry, path="/".join(parts))


def _printable(name: str) -> str:
    """A name that is not UTF-8 holds surrogates, which no database or JSON file accepts."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", name)


class _BoundedHeader(tarfile.TarInfo):
    """tarfile reads an extended header whole, however large it claims to be."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if not self.isfile() and self.size > MEGABYTE:
            raise tarfile.TarError("a header is larger than 1 MB")
        return cast(tarfile.TarInfo, super()._proc_member(archive))  # type: ignore[misc]
