"""Where the repository lies in what a system wrote, and which system that was."""

import re
from collections.abc import Collection
from pathlib import Path

_SNAPSHOT = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-[A-Z]+")


def run_snapshot(folder: Path) -> Path | None:
    """In a PaperBench run folder, the archive that PaperBench would grade."""
    archives = [path for path in folder.glob("*.tar.gz") if _SNAPSHOT.match(path.name)]
    return max(archives, default=None)


def repository_root(paths: Collection[str]) -> str:
    if any(p.startswith("submission/") for p in paths) and all(
        p.startswith(("submission/", "logs/")) for p in paths
    ):
        return "submission/"
    return ""


def detect_system(path: Path) -> str | None:
    return None
