"""The paper and the repository, from whatever `rubrics add` takes."""

import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rubric_assets.audit.origin import Origin, origin_of_checkout, origin_of_folder
from rubric_assets.audit.statement import GENERATOR
from rubric_assets.corpus.acquire.papers import add_paper
from rubric_assets.corpus.candidates import lying_in, read_without
from rubric_assets.corpus.git import checkout
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import InputError
from rubric_assets.files import digest

_GIT_URL = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")
_PAGE_OF_A_COMMIT = re.compile(r"(https://[^/]+/[^/]+/.+?)(?:/-)?/(?:tree|commit)/([^/]+)/?")
_STATEMENT = re.compile(rf'(?:<!-- |content="|"generator": "){GENERATOR}')
_STATEMENT_OPENING = 200


def fetch_paper(source: str, downloads: Path) -> Paper:
    """A download is kept, so that a resumed audit reads the same bytes."""
    if is_on_disk(source):
        return read_paper(Path(source))
    folder = downloads / digest(source.strip())
    kept = next(folder.glob("[!.]*"), None)
    return read_paper(kept) if kept else add_paper(source, folder)


def fetch_repository(
    source: str, commit: str | None = None, ours: Iterable[Path | None] = ()
) -> tuple[Repository, Origin]:
    """`ours` are the audit's own files and folders, which may lie inside the repository."""
    absent = lying_in(Path(source), ours)
    if is_on_disk(source) and not commit:
        repository = _evidence_in(Path(source), absent)
        return repository, origin_of_folder(Path(source), repository)
    if not is_on_disk(source) and not _GIT_URL.match(source):
        raise InputError(f"{source}: no such file or folder, and not a git URL")
    if page := _PAGE_OF_A_COMMIT.fullmatch(source):
        source, commit = page[1], commit or page[2]
    url = str(Path(source).resolve()) if is_on_disk(source) else source
    name = re.split(r"[/:\\]", url.rstrip("/"))[-1].removesuffix(".git")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "repository")
        exact = checkout(url, commit or "HEAD", folder)
        repository = replace(_evidence_in(folder, absent), name=name)
        return repository, origin_of_checkout(url, exact, folder, repository)


def _evidence_in(folder: Path, absent: list[str]) -> Repository:
    """Run inside the repository, an audit would cite its own rubric, and pay for all again."""
    repository = read_without(folder, absent)
    files = {path: text for path, text in repository.files.items() if not is_statement(path, text)}
    return replace(repository, files=files)


def is_statement(name: str, text: str) -> bool:
    named_so = name.lower().endswith((".html", ".htm", ".md", ".markdown", ".json"))
    return named_so and bool(_STATEMENT.search(text[:_STATEMENT_OPENING]))


def is_on_disk(source: str) -> bool:
    try:
        return Path(source).exists()
    except OSError:  # A URL may be too long for a file's name.
        return False
