"""A repository's entries on disk, by its content, so that it is parsed once."""

import json
from contextlib import suppress
from typing import Any

from rubric_assets.corpus.repository import Repository
from rubric_assets.files import cache_dir, code_digest, digest, write_atomic
from rubric_assets.judging.evidence.entries import Entry, indexed_files, read_entries
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.words import Vocabulary

_WORTH_STORING = 100
"""Passages. Fewer are cut as fast as they are read back."""
_FILES_KEPT = 300


def cached_entries(repository: Repository, words: Vocabulary) -> dict[str, list[Entry]]:
    key = digest(repository.digest, words.name, code_digest())
    file = cache_dir() / "indexes" / f"{key}.json"
    with suppress(OSError, ValueError):
        return {
            path: [_entry(*fields) for fields in entries]
            for path, entries in json.loads(file.read_bytes()).items()
        }
    files = indexed_files(repository)
    by_path = {path: read_entries(path, text, words) for path, text in files.items()}
    if sum(map(len, by_path.values())) >= _WORTH_STORING:
        with suppress(OSError):
            write_atomic(file, json.dumps(by_path, default=lambda value: [*vars(value).values()]))
            stored = sorted(file.parent.glob("*.json"), key=lambda old: old.stat().st_mtime)
            for old in stored[:-_FILES_KEPT]:
                old.unlink()
    return by_path


def _entry(passage: list[Any], *fields: Any) -> Entry:
    path, start_line, end_line, text, kind, scope = passage
    return Entry(Passage(path, start_line, end_line, text, kind, tuple(scope)), *fields)
