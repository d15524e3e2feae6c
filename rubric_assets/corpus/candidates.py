"""Reading a candidate: a folder, an archive, a run folder or a single document."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rubric_assets.corpus import limits, skipping
from rubric_assets.corpus.contents import Content, read_content, without_secrets
from rubric_assets.corpus.layouts import Layout, find_layout, packed_submission, sole_folder
from rubric_assets.corpus.names import bare_name
from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.corpus.trees import (
    OUTSIDE,
    Entry,
    Refused,
    is_archive,
    on_disk,
    open_tree,
    under,
)
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE

_RECORDS = "the system's own records"


def read_repository(path: Path) -> Repository:
    return read_without(path, ())


def lying_in(folder: Path, paths: Iterable[Path | None]) -> list[str]:
    """Those that lie in the folder, relative to it."""
    root, given = folder.resolve(), (path.resolve() for path in paths if path)
    return [path.relative_to(root).as_posix() for path in given if path.is_relative_to(root)]


def read_without(path: Path, absent: Sequence[str]) -> Repository:
    """As if these files and folders were not there: a rubric or a reply is no evidence."""
    if path.is_file() and not is_archive(path):
        return _document(bare_name(path), path)
    with _opened(path, absent) as (entries, outside):
        files, skipped = _read_files(path, entries)
    listed = tuple(Skipped(*item) for item in sorted((outside | skipped).items()))
    return Repository(bare_name(path), dict(sorted(files.items())), listed)


@contextmanager
def open_repository(path: Path) -> Iterator[list[Entry]]:
    """All of a candidate's files, evidence or not, by the paths that `read_repository` gives."""
    if path.is_file() and not is_archive(path):
        yield [on_disk(path, path.name)]
        return
    with _opened(path) as (entries, _):
        yield entries


@contextmanager
def _opened(path: Path, absent: Sequence[str] = ()) -> Iterator[tuple[list[Entry], dict[str, str]]]:
    """The repository's own entries, and what else is there with the reason for leaving it out."""
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path}: no such file or folder")
    source = (packed_submission(path) if path.is_dir() else None) or path
    with open_tree(source, skipping.folder_reason) as entries:
        escaping = {
            e.path: OUTSIDE for e in entries if isinstance(e, Refused) and e.reason == OUTSIDE
        }
        gone = tuple(f"{each}/" for each in absent if source.is_dir())
        inside = [
            e for e in entries if e.path not in escaping and not f"{e.path}/".startswith(gone)
        ]
        if source.is_file():
            inside = _unwrapped(inside)
        try:
            layout = find_layout(_significant(inside))
        except InputError as error:
            raise InputError(f"{source}: {error}") from error
        own, records = _divided(inside, layout)
        yield own, escaping | records


def _significant(entries: Sequence[Entry]) -> list[str]:
    return [entry.path for entry in entries if not skipping.is_litter(entry.path)]


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Without the one folder that holds all of an archive."""
    top = sole_folder(_significant(entries))
    return under(entries, top) if top and not skipping.folder_reason(top[:-1]) else entries


def _divided(entries: Sequence[Entry], layout: Layout) -> tuple[list[Entry], dict[str, str]]:
    records = {
        _first_step(posixpath.relpath(f"/{entry.path}", f"/{layout.root}"))
        for entry in entries
        if not entry.path.startswith(layout.root)
    }
    own = []
    for entry in under(entries, layout.root):
        if layout.records and re.fullmatch(layout.records, entry.path):
            records.add(_first_step(entry.path) if layout.system else entry.path)
        else:
            own.append(entry)
    return own, dict.fromkeys(records, _RECORDS)


def _first_step(path: str) -> str:
    """`../logs/` of `../logs/a/b`."""
    return re.sub(r"^((?:\.\./)*[^/]+/?).*", r"\1", path, flags=re.DOTALL)


def _read_files(source: Path, entries: Sequence[Entry]) -> tuple[dict[str, str], dict[str, str]]:
    environments = skipping.environments([entry.path for entry in entries])
    files: dict[str, str] = {}
    skipped: dict[str, str] = {}
    room = limits.REPOSITORY_TEXT_MB * MEGABYTE
    for entry in entries:
        if found := skipping.skip(entry.path, environments):
            skipped[found[0]] = found[1]
            continue
        content = _content(source, entry)
        if content.omission:
            skipped[entry.path] = content.omission
        if content.text is not None:
            files[entry.path] = content.text
            room -= len(content.text)
        if room < 0:
            raise InputError(
                f"{source}: it holds more than the limit of {limits.REPOSITORY_TEXT_MB:,} MB of "
                "text. Move the data sets out of it"
            )
    return files, skipped


def _content(source: Path, entry: Entry) -> Content:
    if isinstance(entry, Refused):
        return Content(None, entry.reason)
    try:
        return read_content(entry)
    except OSError as error:
        # Not skipped: the candidate would get a lower score than it has earned.
        raise InputError(f"{source}: {entry.path}: {error.strerror or error}") from error


def _document(name: str, path: Path) -> Repository:
    if path.suffix.lower() == ".pdf":
        from rubric_assets.corpus.reading import read_paper

        content = without_secrets(path.name, read_paper(path).text)
    elif skipping.holds_secrets(path.name):
        content = Content(None, skipping.SECRETS)
    else:
        content = _content(path.parent, on_disk(path, path.name))
    if content.text is None:
        raise InputError(
            f"{path}: it cannot be judged ({content.omission}). A candidate is a folder, a zip or "
            "tar archive, a PDF or a text file"
        )
    skipped = (Skipped(path.name, content.omission),) if content.omission else ()
    return Repository(name, {path.name: content.text}, skipped)
