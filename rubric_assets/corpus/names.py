"""What the names in a papers or candidates folder mean."""

import re
from pathlib import Path

from rubric_assets.corpus.trees import ARCHIVE_SUFFIXES
from rubric_assets.errors import InputError

ARXIV_ID = r"(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp", ".swp", "~")
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,7}$")


def suffix(path: Path) -> str:
    """In lower case. `.tar.gz` is one suffix, and the end of `2401.01234` is none."""
    name = path.name.lower()
    last = _SUFFIX.search(name)
    return next((s for s in ARCHIVE_SUFFIXES if name.endswith(s)), last[0] if last else "")


def bare_name(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name if path.name in ("", "..") else path.name
    return path.name[: len(path.name) - len(suffix(path))] or path.name


def visible(folder: Path) -> list[Path]:
    """The folder's entries, without hidden files and those that are still being written."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    names = {path.name for path in paths}
    return [
        path
        for path in paths
        if not path.name.startswith((".", "~$", "__"))
        and not path.name.lower().endswith(_UNFINISHED)
        and path.name.lower() not in ("thumbs.db", "desktop.ini")
        # Firefox holds the final name with an empty file while it downloads.
        and f"{path.name}.part" not in names
    ]
