"""Adding an entry to a folder that a sensor watches: it appears whole, or not at all."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rubric_assets.corpus.names import bare_name, visible
from rubric_assets.corpus.skipping import folder_reason
from rubric_assets.corpus.trees import File, open_tree
from rubric_assets.errors import InputError


def as_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip("._-")[:100]


def check_free(folder: Path, name: str) -> None:
    if not name or name != as_name(name):
        raise InputError(f"{name!r} cannot be a name: use letters, digits, dots and dashes")
    for path in visible(folder) if folder.is_dir() else ():
        if bare_name(path).lower() == name.lower():
            raise InputError(f"{path} exists already. Remove it, or choose another name with --id")


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a hidden path, not yet there, that then becomes `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        path = Path(scratch, target.name)
        yield path
        path.rename(target)


def copy_files(folder: Path, target: Path) -> None:
    """Without links, which could lead outside it, and without `.git` and caches."""
    if target.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{folder}: a folder cannot be added to a folder inside it")
    target.mkdir(exist_ok=True)
    with open_tree(folder, folder_reason) as entries:
        for file in (entry for entry in entries if isinstance(entry, File)):
            (target / file.path).parent.mkdir(parents=True, exist_ok=True)
            with file.open() as source, (target / file.path).open("wb") as copy:
                shutil.copyfileobj(source, copy)
