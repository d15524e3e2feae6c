"""A repository's passages, with their words and their embeddings."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import Embedder, Vectors
from rubric_assets.judging.evidence.bm25 import WordIndex
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.evidence.passages import Passage, cut
from rubric_assets.judging.evidence.syntax import defined_name, settings, used_names
from rubric_assets.judging.evidence.words import gist, terms

MAX_INDEXED_CHARS = 20_000_000
MAX_EMBEDDED = 4000
_LONGEST_PASSAGE = 12_000
_GIST_CHARS = 600
_NAME_WEIGHT = 2
_WORD = re.compile(r"[^\W\d_]{2}")


@dataclass(frozen=True)
class Entry:
    """A passage and all that is derived from its file alone."""

    passage: Passage
    terms: Counter[str]
    gist: str
    defines: frozenset[str]
    sets: frozenset[str]


class Index:
    def __init__(self, repository: Repository, embedder: Embedder, base: "Index | None" = None):
        self.repository = repository
        self._by_path = {
            path: base._by_path[path]
            if base and path in base._by_path and base.repository.files[path] == text
            else _read_file(path, text)
            for path, text in _indexed_files(repository).items()
        }
        self.paths = [path for path, entries in self._by_path.items() if entries]
        files = [self._by_path[path] for path in self.paths]
        self.entries = list(chain.from_iterable(files))
        self.passages = [entry.passage for entry in self.entries]
        self.numbers = {p.content: n for n, p in reversed(list(enumerate(self.passages)))}
        self.file_of = np.repeat(np.arange(len(files)), [len(entries) for entries in files])
        self.passage_words = WordIndex([entry.terms for entry in self.entries])
        self.file_words = WordIndex([_file_terms(entries) for entries in files])
        self.path_words = WordIndex([dict.fromkeys(terms(_stem(p)), 1) for p in self.paths])
        self.vectors = _embed(files, embedder)
        self.path_vectors = _embed_paths(self.paths, embedder)
        self.definitions: dict[str, list[int]] = defaultdict(list)
        for number, entry in enumerate(self.entries):
            for name in entry.defines | entry.sets:
                self.definitions[name].append(number)
        self._uses: dict[int, list[str]] = {}

    def vector_of(self, passage: Passage) -> Vectors:
        vector: Vectors = self.vectors[self.numbers[passage.content]]
        return vector

    def uses(self, number: int) -> list[str]:
        """The names that a passage relies on and that the repository defines elsewhere."""
        if number not in self._uses:
            entry = self.entries[number]
            names = used_names(entry.passage.text) if entry.passage.kind == "code" else set()
            self._uses[number] = sorted(self.definitions.keys() & names - entry.defines)
        return self._uses[number]


def _indexed_files(repository: Repository) -> dict[str, str]:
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


def _file_limit(path: str) -> int:
    if is_peripheral(path):
        return 30_000
    return {"config": 60_000, "output": 300_000}.get(kind_of(path), 2_000_000)


def _read_file(path: str, text: str) -> list[Entry]:
    passages = [p for p in _cut_ends(path, text) if len(p.text) <= _LONGEST_PASSAGE]
    if kind_of(path) == "output":
        passages = _without_repeats(passages)
    return [_entry(passage) for passage in passages]


def _cut_ends(path: str, text: str) -> list[Passage]:
    """Of a file past its limit, the start and the end, where logs keep settings and results."""
    half = (_file_limit(path) if _WORD.search(text[:5000] + text[-5000:]) else 2000) // 2
    if len(text) <= 2 * half:
        return cut(path, text)
    head = text[: text.rfind("\n", 0, half) + 1]
    tail_start = text.find("\n", len(text) - half) + 1 or len(text)
    skipped = text.count("\n", 0, tail_start)
    return [*cut(path, head), *(p.moved(skipped) for p in cut(path, text[tail_start:]))]


def _without_repeats(passages: list[Passage]) -> list[Passage]:
    """Of a run of output that says nothing new but numbers, the first and the last passage."""
    words = [frozenset(re.findall(r"[^\W\d_]{2,}", passage.text)) for passage in passages]
    return [
        passage
        for number, passage in enumerate(passages)
        if number in (0, len(passages) - 1)
        or len(passages) <= 12
        or not words[number - 1] == words[number] == words[number + 1]
    ]


def _entry(passage: Passage) -> Entry:
    is_code = passage.kind == "code"
    lines = passage.text.split("\n") if is_code else []
    defines = [name for name in map(defined_name, lines) if name]
    counts = Counter(terms(passage.text))
    counts.update(terms(" ".join([*passage.scope, *defines])) * _NAME_WEIGHT)
    sets = settings(passage.text, passage.kind) if is_code or passage.kind == "config" else ()
    if passage.kind == "prose":
        summary = passage.text
    else:
        summary = gist(" ".join([*passage.scope, passage.text]))[:_GIST_CHARS]
    return Entry(passage, counts, summary, frozenset(defines), frozenset(sets))


def _file_terms(entries: list[Entry]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for entry in entries:
        counts.update(entry.terms.keys())
    return counts


def _stem(path: str) -> str:
    return path.rpartition(".")[0] or path


def _embed(files: list[list[Entry]], embedder: Embedder) -> Vectors:
    """Past the limit each file gives its first passages; the others are found by words alone."""
    own = [entries for entries in files if not is_peripheral(entries[0].passage.path)]
    rest = [entries for entries in files if is_peripheral(entries[0].passage.path)]
    in_turn = (
        entry.gist
        for group in (own, rest)
        for row in zip_longest(*map(_worth_embedding, group))
        for entry in row
        if entry
    )
    gists = [entry.gist for entries in files for entry in entries]
    return _vectors(gists, list(dict.fromkeys(in_turn))[:MAX_EMBEDDED], embedder)


def _worth_embedding(entries: list[Entry]) -> list[Entry]:
    passage = entries[0].passage
    is_bulk = passage.kind in ("output", "config") or is_peripheral(passage.path)
    return [*entries[:15], *entries[15:][-15:]] if is_bulk else entries


def _embed_paths(paths: list[str], embedder: Embedder) -> Vectors:
    gists = [gist(_stem(path)) for path in paths]
    return _vectors(gists, list(dict.fromkeys(sorted(gists, key=len)))[:MAX_EMBEDDED], embedder)


def _vectors(texts: list[str], chosen: list[str], embedder: Embedder) -> Vectors:
    """A row for each text; zeros for those not chosen."""
    if not chosen:
        return np.zeros((len(texts), 0), dtype=np.float32)
    embedded = embedder.embed(chosen)
    rows = {text: number for number, text in enumerate(chosen) if text}
    padded = np.vstack([embedded, np.zeros_like(embedded[:1])])
    return padded[[rows.get(text, -1) for text in texts]]
