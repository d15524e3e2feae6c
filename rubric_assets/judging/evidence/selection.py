"""Which of the ranked passages are shown: breadth, then definitions, then depth."""

from collections.abc import Iterator

import numpy as np

from rubric_assets.judging.evidence.bm25 import Scores
from rubric_assets.judging.evidence.index import Index
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.query import Query

TOP_FILES = 10
_FILES_CONSIDERED = 200
_PASSAGES_CONSIDERED = 40
_HITS_FOLLOWED = 3
_DEFINITIONS = 2
_LOOKALIKE_COSINE = 0.95
_LOOKALIKE_DISCOUNT = 0.85
_DEPTH_FLOOR = 0.5
"""Of the best score. Below it a passage would only cost tokens."""


def best_files(index: Index, scores: Scores) -> Iterator[int]:
    """By their best passage. A copy is dropped, and a file counts less for each lookalike taken."""
    best = np.maximum.reduceat(scores, index.file_starts)
    files = np.argsort(-best, kind="stable")[:_FILES_CONSIDERED]
    left, vectors, originals = best[files], index.file_vectors[files], index.originals[files]
    while left.max() >= 0:
        at = int(left.argmax())
        yield int(files[at])
        left[vectors @ vectors[at] > _LOOKALIKE_COSINE] *= _LOOKALIKE_DISCOUNT
        left[originals == originals[at]] = -1


def select(index: Index, query: Query, scores: Scores, chars: int) -> list[Passage]:
    """The top files' passages by score, then the definitions from other files."""
    basket = _Basket(index, chars)
    is_top = np.zeros(len(index.paths), dtype=bool)
    for file in best_files(index, scores):
        # One long line may not use up the room of the files after it.
        is_top[file] = any(basket.add(n, chars // 2) for n in ranked_in(index, file, scores))
        if len(basket.numbers) == TOP_FILES:
            break
    in_top = is_top[index.file_of]
    ranked = np.argsort(-scores * in_top, kind="stable")[:_PASSAGES_CONSIDERED].tolist()
    full = len(basket.numbers) + _DEFINITIONS
    for number in _relied_on(index, query, ranked[:_HITS_FOLLOWED], scores):
        if len(basket.numbers) < full:
            basket.add(number)
    for number in ranked:
        if in_top[number] and scores[number] >= _DEPTH_FLOOR * scores[ranked[0]]:
            basket.add(number)
    order = sorted(basket.numbers, key=lambda number: (not in_top[number], -scores[number]))
    return [index.passages[number] for number in order]


def ranked_in(index: Index, file: int, scores: Scores) -> list[int]:
    start = index.file_starts[file]
    end = index.file_starts[file + 1] if file + 1 < len(index.paths) else len(scores)
    ranked: list[int] = (start + np.argsort(-scores[start:end], kind="stable")).tolist()
    return ranked


class _Basket:
    def __init__(self, index: Index, chars: int) -> None:
        self.numbers: list[int] = []
        self._index = index
        self._room = chars
        self._seen: set[object] = set()

    def add(self, number: int, longest: int | None = None) -> bool:
        """Unless it does not fit or repeats code that is there."""
        passage = self._index.passages[number]
        key = passage.text if passage.kind == "code" else passage.content
        if key in self._seen or len(passage.text) > min(self._room, longest or self._room):
            return False
        self._seen.add(key)
        self._room -= len(passage.text)
        self.numbers.append(number)
        return True


def _relied_on(index: Index, query: Query, hits: list[int], scores: Scores) -> Iterator[int]:
    """The definitions and settings that the hits use; first those that the criterion names."""
    words = query.weights(index.words)
    found = []
    for rank, hit in enumerate(hits):
        for name_terms, places in index.relied_on(hit):
            named = max((words.get(term, 0) for term in name_terms), default=0)
            number = max(places, key=scores.__getitem__)
            found.append((-named, rank, -scores[number], number))
    return (number for *_, number in sorted(found))
