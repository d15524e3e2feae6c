"""A candidate repository as text, and where it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rubric_assets.files import digest


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class Repository:
    name: str
    files: Mapping[str, str]
    """Text by relative POSIX path, sorted. A notebook is its cells and their text output."""
    skipped: tuple[Skipped, ...] = ()

    @cached_property
    def digest(self) -> str:
        return digest([(path, digest(text)) for path, text in sorted(self.files.items())])

    def without(self, paths: Iterable[Path | None], folder: Path) -> "Repository":
        """Less those files and folders that lie in `folder`, from which it was read."""
        root, given = folder.resolve(), (path.resolve() for path in paths if path)
        inside = (path.relative_to(root) for path in given if path.is_relative_to(root))
        gone = tuple(f"{path.as_posix()}/" for path in inside)
        files = {path: text for path, text in self.files.items() if not f"{path}/".startswith(gone)}
        skipped = tuple(each for each in self.skipped if not f"{each.path}/".startswith(gone))
        return replace(self, files=files, skipped=skipped)


@dataclass(frozen=True)
class CandidateSource:
    """A candidate found on disk and not yet read."""

    name: str
    path: Path
    """A folder, an archive or a single document."""
    system: str
    """What made it, so that agents can be ranked."""
