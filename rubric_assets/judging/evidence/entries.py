"""What is derived from each file alone: its passages, their words and the names they define."""

import re
from collections import Counter
from dataclasses import dataclass

from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.evidence.passages import Passage, cut
from rubric_assets.judging.evidence.syntax import defined_name, settings
from rubric_assets.judging.evidence.words import WORDS, Vocabulary

MAX_INDEXED_CHARS = 20_000_000
_LONGEST_PASSAGE = 12_000
_GIST_CHARS = 600
_NAME_WEIGHT = 2
_NUMBERS_ONLY_CHARS = 2000
_SHORT_OUTPUT_PASSAGES = 12
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Entry:
    """A passage as the index holds it."""

    passage: Passage
    terms: dict[str, int]
    gist: str
    """The text that is embedded."""
    defines: list[str]
    sets: list[str]


def indexed_files(repository: Repository) -> dict[str, str]:
    """Every file, or in a huge repository as many as fit: its own code first, small files first."""

    def priority(path: str) -> tuple[bool, bool, int]:
        is_small_or_code = kind_of(path) == "code" or len(repository.files[path]) < 20_000
        return is_peripheral(path), not is_small_or_code, len(repository.files[path])

    room = MAX_INDEXED_CHARS
    kept = []
    for path in sorted(repository.files, key=priority):
        room -= min(len(repository.files[path]), _file_limit(path))
        if room >= 0:
            kept.append(path)
    return {path: repository.files[path] for path in sorted(kept)}


def not_searched(repository: Repository) -> list[Skipped]:
    """The files of which a search sees nothing, or only a part."""
    indexed = indexed_files(repository)

    def reason(path: str, text: str) -> str | None:
        if path not in indexed:
            return "not searched: the repository is too large"
        if len(text) > _searched_chars(path, text):
            return "only its start and its end are searched"
        too_long = any(len(line) > _LONGEST_PASSAGE for line in text.split("\n"))
        return "its very long lines are not searched" if too_long else None

    reasons = {path: reason(path, text) for path, text in repository.files.items()}
    return [Skipped(path, why) for path, why in reasons.items() if why]


def _searched_chars(path: str, text: str) -> int:
    return _file_limit(path) if _WORD.search(text[:5000] + text[-5000:]) else _NUMBERS_ONLY_CHARS


def _file_limit(path: str) -> int:
    if is_peripheral(path):
        return 30_000
    return {"config": 60_000, "output": 300_000}.get(kind_of(path), 2_000_000)


def read_entries(path: str, text: str, words: Vocabulary = WORDS) -> list[Entry]:
    passages = [p for p in _cut_ends(path, text) if len(p.text) <= _LONGEST_PASSAGE]
    if kind_of(path) == "output":
        passages = _without_repeats(passages)
    return [_entry(passage, words) for passage in passages]


def _cut_ends(path: str, text: str) -> list[Passage]:
    """Of a file past its limit, the start and the end, where logs keep settings and results."""
    half = _searched_chars(path, text) // 2
    if len(text) <= 2 * half:
        return cut(path, text)
    head = text[: text.rfind("\n", 0, half) + 1]
    tail_start = text.find("\n", len(text) - half) + 1 or len(text)
    skipped = text.count("\n", 0, tail_start)
    return [*cut(path, head), *(p.moved(skipped) for p in cut(path, text[tail_start:]))]


def _without_repeats(passages: list[Passage]) -> list[Passage]:
    """Of a run of output that says nothing new but numbers, the first and the last passage."""
    words = [frozenset(_WORD.findall(passage.text)) for passage in passages]
    return [
        passage
        for number, passage in enumerate(passages)
        if number in (0, len(passages) - 1)
        or len(passages) <= _SHORT_OUTPUT_PASSAGES
        or not words[number - 1] == words[number] == words[number + 1]
    ]


def _entry(passage: Passage, words: Vocabulary) -> Entry:
    is_code = passage.kind == "code"
    lines = passage.text.split("\n") if is_code else []
    defines = [name for name in map(defined_name, lines) if name]
    counts = Counter(words.terms(passage.text))
    counts.update(words.terms(" ".join([*passage.scope, *defines])) * _NAME_WEIGHT)
    sets = settings(passage.text, passage.kind) if is_code or passage.kind == "config" else ()
    if passage.kind == "prose":
        summary = passage.text
    else:
        summary = words.gist(" ".join([*passage.scope, passage.text]))[:_GIST_CHARS]
    return Entry(passage, counts, summary, defines, sorted(sets))
