"""Reading a candidate: a folder, an archive, a run folder or a single document."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rubric_assets.corpus import limits, skipping
from rubric_assets.corpus.contents import Content, read_content
from rubric_assets.corpus.layouts import repository_root, run_snapshot
from rubric_assets.corpus.names import bare_name
from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.corpus.trees import OUTSIDE, Entry, File, Refused, is_archive, open_tree, under
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE


def read_repository(path: Path) -> Repository:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    name = bare_name(path)
    if not path.is_dir() and not is_archive(path):
        return _document(name, path)
    source = (run_snapshot(path) if path.is_dir() else None) or path
    with open_tree(source, skipping.folder_reason) as entries:
        kept, outside = _rooted(entries, packed=source.is_file())
        files, skipped = _read_files(source, kept)
    listed = sorted((outside | skipped).items())
    return Repository(name, dict(sorted(files.items())), tuple(Skipped(*item) for item in listed))


def _rooted(entries: list[Entry], *, packed: bool) -> tuple[list[Entry], dict[str, str]]:
    """The repository's own entries, and what lies outside it with the reason."""
    outside = {e.path: e.reason for e in entries if isinstance(e, Refused) and e.reason == OUTSIDE}
    entries = [entry for entry in entries if entry.path not in outside]
    if packed and (wrapper := _wrapper(entries)):
        entries = under(entries, wrapper)
    root = repository_root([e.path for e in entries if not skipping.is_litter(e.path)])
    for entry in entries:
        top, slash, _ = entry.path.partition("/")
        if not root.startswith(top + slash) and root:
            outside["../" * root.count("/") + top + slash] = "the system's own records"
    return under(entries, root), outside


def _wrapper(entries: Sequence[Entry]) -> str | None:
    """The one folder that holds all of an archive."""
    tops = {"".join(e.path.partition("/")[:2]) for e in entries if not skipping.is_litter(e.path)}
    top = tops.pop() if len(tops) == 1 else ""
    return top if top.endswith("/") and not skipping.folder_reason(top[:-1]) else None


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

        return Repository(name, {path.name: read_paper(path).text})
    if not path.is_file():
        raise InputError(f"{path}: not a regular file")
    content = _content(path.parent, File(path.name, path.stat().st_size, partial(open, path, "rb")))
    if content.text is None:
        raise InputError(
            f"{path}: it cannot be judged ({content.omission}). A candidate is a folder, a zip or "
            "tar archive, a PDF or a text file"
        )
    skipped = (Skipped(path.name, content.omission),) if content.omission else ()
    return Repository(name, {path.name: content.text}, skipped)
