"""Downloading PaperBench's 20 papers with their addenda and rubrics."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from rubric_assets.corpus import lfs
from rubric_assets.corpus.acquire.staging import staged
from rubric_assets.corpus.acquire.web import download_verified
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic

COMMIT = "51052cede8cc608f95bb00346635e03759013e5a"
# GitHub redirects this form of address to the content, for Git LFS files too.
URL = f"https://github.com/openai/frontier-evals/raw/{COMMIT}/project/paperbench/data/papers"

Manifest = dict[str, dict[str, str]]
"""The SHA-256 hash of each file, by paper and file name."""


def manifest() -> Manifest:
    papers: Manifest = defaultdict(dict)
    for line in files(__package__).joinpath("paperbench.sha256").read_text().splitlines():
        sha256, path = line.split()
        paper, name = path.split("/")
        papers[paper][name] = sha256
    return dict(papers)


def download_paperbench(folder: Path, url: str, papers: Manifest) -> Iterator[str]:
    """Yield each paper's id once it is complete. Files that are there already are not fetched."""
    for paper, hashes in papers.items():
        missing = {
            name: download_verified(f"{url.rstrip('/')}/{paper}/{name}", sha256)
            for name, sha256 in hashes.items()
            if not _is_there(folder / paper / name, sha256)
        }
        if (folder / paper).exists():
            _write(folder / paper, missing)
        else:
            with staged(folder / paper) as hidden:
                _write(hidden, missing)
        yield paper


def _is_there(path: Path, sha256: str) -> bool:
    if not path.exists() or lfs.pointer(data := path.read_bytes()):
        return False
    if hashlib.sha256(data).hexdigest() != sha256:
        raise InputError(f"{path} differs from PaperBench's. Move it away to download it again")
    return True


def _write(folder: Path, contents: dict[str, bytes]) -> None:
    for name, data in contents.items():
        write_atomic(folder / name, data)
