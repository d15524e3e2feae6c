"""The evidence for criteria in one repository."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from itertools import islice

from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import Embedder, Vectors
from rubric_assets.judging.evidence.bm25 import Scores
from rubric_assets.judging.evidence.index import Index
from rubric_assets.judging.evidence.passages import Passage, whole_file
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.ranking import Ranker
from rubric_assets.judging.evidence.selection import TOP_FILES, best_files, ranked_in, select
from rubric_assets.judging.evidence.words import WORDS, Vocabulary

RETRIEVAL_VERSION = 1
"""Raise it with any change to what is retrieved, so that stored results go stale."""
EVIDENCE_CHARS = 12_000
_INDEXES_KEPT = 6

Evidence = tuple[Passage, ...]
"""Best first."""


class Search:
    """`base` is the search of the repository that this one is a variant of."""

    def __init__(
        self,
        repository: Repository,
        embedder: Embedder,
        base: "Search | None" = None,
        words: Vocabulary = WORDS,
    ):
        self.index: Index = Index(repository, embedder, words, base.index if base else None)
        self._ranker = Ranker(self.index)
        self._embedder = embedder
        self._base = base

    def embed(self, queries: Sequence[Query]) -> Vectors:
        gist = self.index.words.gist
        return self._embedder.embed([gist(query.text) or query.text for query in queries])

    def passages(self, queries: Sequence[Query], chars: int = EVIDENCE_CHARS) -> list[Evidence]:
        if not self.index.passages:
            return [() for _ in queries]
        found = [
            tuple(select(self.index, query, self._ranker.scores(query, vector), chars))
            for query, vector in zip(queries, self.embed(queries), strict=True)
        ]
        if self._base is None:
            return found
        before = self._base.passages(queries, chars)
        return [self._steadied(*pair, self._base) for pair in zip(before, found, strict=True)]

    def files(self, queries: Sequence[Query], chars: int) -> list[Evidence]:
        """The most relevant files, whole; of one that does not fit, its best passages."""
        if not self.index.passages:
            return [() for _ in queries]
        return [
            self._top_files(self._ranker.scores(query, vector), chars)
            for query, vector in zip(queries, self.embed(queries), strict=True)
        ]

    def _top_files(self, scores: Scores, chars: int) -> Evidence:
        index = self.index
        top = list(islice(best_files(index, scores), TOP_FILES))
        texts = {file: index.repository.files[index.paths[file]] for file in top}
        shown: dict[int, list[Passage]] = {}
        # The small files go first, so that the large ones share all the room that is left.
        for file in sorted(top, key=lambda file: len(texts[file])):
            room = chars // (len(top) - len(shown))
            if len(texts[file]) <= room:
                shown[file] = [whole_file(index.paths[file], texts[file])]
            else:
                best = [index.passages[number] for number in ranked_in(index, file, scores)]
                shown[file] = _within(best, room)
            chars -= sum(len(passage.text) for passage in shown[file])
        return tuple(passage for file in top for passage in shown[file])

    def _steadied(self, before: Evidence, found: Evidence, base: "Search") -> Evidence:
        """The base's evidence, unless some of it changed or a changed passage belongs in it.

        Any edit shifts the statistics of words a little, which alone should not cost a call.
        """
        here = self.index.numbers
        intact = all(passage.content in here for passage in before)
        if intact and all(passage.content in base.index.numbers for passage in found):
            return tuple(self.index.passages[here[passage.content]] for passage in before)
        return found


class Searches:
    """Builds each repository's index once, and keeps the last few."""

    def __init__(self, embedder: Embedder, words: Vocabulary = WORDS) -> None:
        self._words = words
        self._embedder = embedder
        self._kept: OrderedDict[tuple[str, str], Search] = OrderedDict()
        self._lock = threading.RLock()

    def of(self, repository: Repository, base: Repository | None = None) -> Search:
        key = (repository.digest, base.digest if base else "")
        with self._lock:
            base_search = self.of(base) if base else None
            if key not in self._kept:
                self._kept[key] = Search(repository, self._embedder, base_search, self._words)
            self._kept.move_to_end(key)
            while len(self._kept) > _INDEXES_KEPT:
                self._kept.popitem(last=False)
            return self._kept[key]


def _within(passages: Sequence[Passage], chars: int) -> list[Passage]:
    """Those that fit, earlier ones first."""
    kept = []
    for passage in passages:
        if len(passage.text) <= chars:
            kept.append(passage)
            chars -= len(passage.text)
    return kept
