"""A candidate repository as text, and where it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True)
class CandidateSource:
    """A candidate found on disk and not yet read."""

    name: str
    path: Path
    """A folder, an archive or a single document."""
    system: str
    """What made it, so that agents can be ranked."""
