"""The map of a repository, by which the judge tells what is absent from what was not shown."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.syntax import defined_name
from rubric_assets.judging.reading.excerpts import Source
from rubric_assets.judging.reading.sizes import tokens

_NAMES_IN_A_FOLDER = (1000, 60, 25, 10, 4)
_NAMES_IN_AN_OUTLINE = 16
_DEEPEST = 8


def file_map(repository: Repository, whole: Collection[str], room: int) -> str:
    """As detailed as `room` allows. `whole` are the files that need no look-up."""
    folders: dict[str, list[str]] = defaultdict(list)
    for path, text in repository.files.items():
        lines = text.removesuffix("\n").count("\n") + 1
        mark = " (empty)" if not text.strip() else "" if path in whole else f" (+{lines})"
        folders[posixpath.dirname(path)].append(posixpath.basename(path) + mark)
    for skipped in repository.skipped:
        if skipped.path not in repository.files and not skipped.path.startswith("../"):
            folder, name = posixpath.split(skipped.path.rstrip("/"))
            folders[folder].append(f"{name} [{skipped.reason}]")
    text = ""
    for text in _ever_shorter(folders):
        if tokens(text) <= room:
            return text
    return text[:room] + "\n[... more files ...]"


def outline(source: Source) -> str:
    """The functions and classes, each with its line; the outer ones if there are many."""
    defined = [
        (line[:1].isspace(), number, name)
        for number, line in enumerate(source.lines, 1)
        if (name := defined_name(line)) and not name.startswith("__")
    ]
    kept = sorted(sorted(defined)[:_NAMES_IN_AN_OUTLINE], key=lambda entry: entry[1])
    names = ", ".join(f"{name} {number}" for _, number, name in kept)
    return f"{source.path}: {names}" if names else ""


def _ever_shorter(folders: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for most in _NAMES_IN_A_FOLDER:
        yield _listing(folders, most)
    for depth in range(_DEEPEST, 0, -1):
        yield _listing(folders, _NAMES_IN_A_FOLDER[-2], depth)


def _listing(folders: Mapping[str, Sequence[str]], most: int, depth: int = 1000) -> str:
    rows = {}
    below: Counter[str] = Counter()
    for folder, names in folders.items():
        steps = folder.split("/")
        if folder and len(steps) >= depth:
            below["/".join(steps[:depth])] += len(names)
        else:
            more = [f"and {len(names) - most:,} more"] if len(names) > most else []
            rows[folder] = ", ".join([*names[:most], *more])
    rows |= {folder: f"{count:,} files in and below it" for folder, count in below.items()}
    return "\n".join(f"{folder or '.'}/: {row}" for folder, row in sorted(rows.items()))
