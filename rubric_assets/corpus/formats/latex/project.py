"""The files that a LaTeX source may read: those of its folder or archive, and nothing outside."""

import gzip
import posixpath
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rubric_assets.corpus import lfs, limits, skipping
from rubric_assets.corpus.trees import File, on_disk, open_tree
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE, decode, read_bytes

LIMIT = limits.PAPER_TEXT_MB * MEGABYTE
DOCUMENTS = (".tex", ".ltx", ".latex")
_TEX = (*DOCUMENTS, ".sty", ".cls", ".bbl", ".def", ".tikz", ".tab", ".tbl", ".table", ".inc")


class Project:
    """A folder or an archive. Each file is read when it is first asked for."""

    def __init__(self, path: Path, files: Sequence[File] = ()) -> None:
        self.path = path
        self.texts: dict[str, str] = {}
        self._files = {file.path: file for file in files}
        self._by_lower_case = {name.lower(): name for name in self._files}
        self._room = LIMIT

    @property
    def names(self) -> list[str]:
        return list(self._files | dict.fromkeys(self.texts))

    def on_disk(self) -> tuple[Path, ...]:
        return tuple(self.path / name for name in self.texts) if self.path.is_dir() else ()

    def find(self, places: Sequence[str]) -> str | None:
        """The first that exists; else the first that does in another letter case."""
        exact = (place for place in places if place in self._files or place in self.texts)
        loose = (self._by_lower_case.get(place.lower()) for place in places)
        return next(exact, None) or next(filter(None, loose), None)

    def anywhere(self, name: str) -> str | None:
        base = posixpath.basename(name)
        return next((each for each in self._files if posixpath.basename(each) == base), None)

    def text(self, name: str) -> str:
        if name not in self.texts:
            file = self._files[name]
            self._room -= file.size
            if self._room < 0:
                raise self.too_large()
            try:
                with file.open() as stream:
                    data = stream.read()
            except PermissionError as error:
                raise InputError(f"{self.path}: {name}: {error.strerror}") from error
            if lfs.pointer(data):
                raise InputError(f"{self.path}: {name}: {lfs.ADVICE}")
            self.texts[name] = decode(data)
        return self.texts[name]

    def too_large(self) -> InputError:
        return InputError(
            f"{self.path}: its LaTeX is larger than the limit of {limits.PAPER_TEXT_MB} MB"
        )


class LooseFile(Project):
    """A `.tex` file whose folder may hold anything else, so only TeX's own kinds are read."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, [on_disk(path, path.name)])
        self._sought: dict[str, None] = {}

    def on_disk(self) -> tuple[Path, ...]:
        """With those that were looked for in vain."""
        return tuple(self.path.parent / name for name in (*self.texts, *self._sought))

    def find(self, places: Sequence[str]) -> str | None:
        root = self.path.parent.resolve()
        for name in places:
            if not name.endswith(_TEX) or name.startswith(("/", "../")) or len(name.encode()) > 200:
                continue
            if (root / name).is_file() and (root / name).resolve().is_relative_to(root):
                self._files.setdefault(name, on_disk(root / name, name))
            elif not (root / name).exists():
                self._sought[name] = None
        return super().find(places)


@contextmanager
def open_project(path: Path) -> Iterator[Project]:
    data = read_bytes(path, limits.PAPER_MB) if path.is_file() else None
    if data is not None and not is_packed(data):
        yield LooseFile(path)
    elif data and data.startswith(b"\x1f\x8b") and (single := _single_file(path)) is not None:
        project = Project(path)
        project.texts["main.tex"] = single
        yield project
    else:
        with open_tree(path, skipping.folder_reason) as entries:
            files = [each for each in entries if isinstance(each, File) and _may_read(each.path)]
            project = Project(path, files)
            # In this order, since going back in a compressed archive means starting again.
            for file in files:
                if file.path.lower().endswith(DOCUMENTS if path.is_dir() else _TEX):
                    project.text(file.path)
            yield project


def _may_read(name: str) -> bool:
    return not skipping.is_litter(name) and not posixpath.basename(name).startswith(".")


def is_packed(data: bytes) -> bool:
    marks = (b"\x1f\x8b", b"PK\x03\x04", b"BZh9", b"\xfd7zXZ")
    return data.startswith(marks) or data[257:262] == b"ustar"


def _single_file(path: Path) -> str | None:
    """arXiv sends a paper of one file gzipped, with no tar around it."""
    try:
        with gzip.open(path) as stream:
            start = stream.read(512)
            data = b"" if b"\0" in start else start + stream.read(LIMIT)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the archive is damaged or incomplete ({error})") from error
    if len(data) > LIMIT:
        raise Project(path).too_large()
    return decode(data) if data else None
