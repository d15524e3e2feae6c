"""A repository's passages, with their words and their embeddings."""

from collections import Counter, defaultdict
from itertools import chain, takewhile, zip_longest

import numpy as np
from numpy.typing import NDArray

from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import Embedder, Vectors
from rubric_assets.judging.evidence.bm25 import WordIndex
from rubric_assets.judging.evidence.cache import cached_entries
from rubric_assets.judging.evidence.entries import Entry, indexed_files, read_entries
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.syntax import used_names
from rubric_assets.judging.evidence.words import Vocabulary

MAX_EMBEDDED = 4000
_EMBEDDED_AT_EACH_END = 15
_MOST_NAMESAKES = 20

Definition = tuple[list[str], list[int]]
"""The words of a name, and the passages of which one defines it."""


class Index:
    def __init__(
        self,
        repository: Repository,
        embedder: Embedder,
        words: Vocabulary,
        base: "Index | None" = None,
    ):
        self.words = words
        self.repository = repository
        self._by_path: dict[str, list[Entry]] = (
            base._entries_of_variant(repository) if base else cached_entries(repository, words)
        )
        self.paths = [path for path, entries in self._by_path.items() if entries]
        files = [self._by_path[path] for path in self.paths]
        self.entries = list(chain.from_iterable(files))
        self.passages = [entry.passage for entry in self.entries]
        self.numbers = {p.content: n for n, p in reversed(list(enumerate(self.passages)))}
        self.file_of = np.repeat(np.arange(len(files)), [len(entries) for entries in files])
        self.file_starts = np.searchsorted(self.file_of, np.arange(len(files)))
        self.originals = _originals(self.paths, repository)
        self.passage_words = WordIndex([entry.terms for entry in self.entries])
        self.file_words = WordIndex([_file_terms(entries) for entries in files])
        self.path_words = WordIndex([dict.fromkeys(words.terms(_stem(p)), 1) for p in self.paths])
        self.vectors = _embed(files, embedder)
        self.file_vectors = _unit(np.add.reduceat(self.vectors, self.file_starts))
        self.path_vectors = _embed_paths(self.paths, embedder, words)
        self._definitions: dict[str, list[int]] = defaultdict(list)
        for number, entry in enumerate(self.entries):
            for name in {*entry.defines, *entry.sets}:
                self._definitions[name].append(number)
        self._relied_on: dict[int, list[Definition]] = {}

    def vector_of(self, passage: Passage) -> Vectors:
        vector: Vectors = self.vectors[self.numbers[passage.content]]
        return vector

    def relied_on(self, number: int) -> list[Definition]:
        """Where the names that a passage uses are defined: nearest in code, and in configs."""
        if number not in self._relied_on:
            passage, defines = self.passages[number], self.entries[number].defines
            names = used_names(passage.text) if passage.kind == "code" else set()
            self._relied_on[number] = [
                (self.words.terms(name), places)
                for name in sorted(self._definitions.keys() & names - {*defines})
                for places in self._meant(name, passage.path)
                if places
            ]
        return self._relied_on[number]

    def _meant(self, name: str, path: str) -> list[list[int]]:
        places = self._definitions[name]
        configured = [n for n in places if self.passages[n].kind == "config"]
        in_code = [n for n in places if self.passages[n].kind == "code"]
        if len(in_code) > _MOST_NAMESAKES:
            return [configured]
        nearness = {n: closeness(path, self.passages[n].path) for n in in_code}
        nearest = max(nearness.values(), default=None)
        return [configured, [n for n in in_code if nearness[n] == nearest]]

    def _entries_of_variant(self, variant: Repository) -> dict[str, list[Entry]]:
        return {
            path: self._by_path[path]
            if path in self._by_path and self.repository.files[path] == text
            else read_entries(path, text, self.words)
            for path, text in indexed_files(variant).items()
        }


def closeness(path: str, other: str) -> tuple[int, int]:
    """Orders the files that `path` may mean by a name: the nearest folder, then the shallowest."""
    alike = map(str.__eq__, path.split("/"), other.split("/"))
    return sum(takewhile(bool, alike)), -other.count("/")


def _originals(paths: list[str], repository: Repository) -> NDArray[np.int64]:
    """For each file, the first with the same text. Equal outputs are still separate results."""
    first: dict[str, int] = {}
    return np.array(
        [
            file if kind_of(path) == "output" else first.setdefault(repository.files[path], file)
            for file, path in enumerate(paths)
        ]
    )


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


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
    ends = _EMBEDDED_AT_EACH_END
    is_bulk = passage.kind in ("output", "config") or is_peripheral(passage.path)
    return [*entries[:ends], *entries[ends:][-ends:]] if is_bulk else entries


def _embed_paths(paths: list[str], embedder: Embedder, words: Vocabulary) -> Vectors:
    gists = [words.gist(_stem(path)) for path in paths]
    return _vectors(gists, list(dict.fromkeys(sorted(gists, key=len)))[:MAX_EMBEDDED], embedder)


def _vectors(texts: list[str], chosen: list[str], embedder: Embedder) -> Vectors:
    """A row for each text; zeros for those not chosen."""
    if not chosen:
        return np.zeros((len(texts), 0), dtype=np.float32)
    embedded = embedder.embed(chosen)
    rows = {text: number for number, text in enumerate(chosen) if text}
    padded = np.vstack([embedded, np.zeros_like(embedded[:1])])
    return padded[[rows.get(text, -1) for text in texts]]
