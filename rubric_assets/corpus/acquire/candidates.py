"""Adding a candidate from a file, a folder, or a git URL at a commit."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import yaml

from rubric_assets.corpus.acquire.staging import as_name, check_free, copy_files, staged
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.discovery import CANDIDATE_SIDECAR
from rubric_assets.corpus.git import checkout, without_credentials
from rubric_assets.corpus.layouts import detect_system, packed_submission, papercoder_code
from rubric_assets.corpus.names import bare_name, suffix
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic


@dataclass(frozen=True)
class Origin:
    source: str
    """A path; or, with a commit, a git URL."""
    commit: str | None = None
    system: str | None = None


def add_candidate(origin: Origin, folder: Path, name: str | None = None) -> Path:
    """Create the candidate in `folder`, which holds those of one paper."""
    path = Path(origin.source)
    if origin.commit:
        default = re.split(r"[/:\\]", origin.source.rstrip("/"))[-1].removesuffix(".git")
        facts = {"git": without_credentials(origin.source), "commit": origin.commit}
    elif re.match(r"\w+://|\w+@", origin.source):
        raise InputError(f"{without_credentials(origin.source)}: name its commit with --commit")
    else:
        default = bare_name(path)
        path = papercoder_code(path) or path
        read_repository(path)
        facts = {"system": system} if (system := detect_system(path)) else {}
        path = (packed_submission(path) if path.is_dir() else None) or path
    name = name or as_name(default)
    check_free(folder, name)
    target = folder / (name + (suffix(path) if path.is_file() and not origin.commit else ""))
    with staged(target) as hidden:
        if origin.commit:
            checkout(origin.source, origin.commit, hidden)
        elif path.is_dir():
            copy_files(path, hidden)
        else:
            shutil.copyfile(path, hidden)
        # First, so that the candidate is never seen under another system's name.
        _describe(folder / (name + CANDIDATE_SIDECAR), facts, origin.system)
    return target


def _describe(sidecar: Path, facts: dict[str, str], system: str | None) -> None:
    facts = facts | ({"system": system} if system else {})
    if facts:
        write_atomic(sidecar, yaml.safe_dump({"version": 1, **facts}, sort_keys=False))
