"""BM25 for queries whose words have different weights."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
_K1 = 1.2
_B = 0.5


class WordIndex:
    def __init__(self, documents: Sequence[Mapping[str, float]]) -> None:
        self._size = len(documents)
        self._columns: dict[str, int] = {}
        columns = np.fromiter(
            (self._columns.setdefault(t, len(self._columns)) for doc in documents for t in doc),
            dtype=np.int32,
        )
        counts = np.fromiter((n for doc in documents for n in doc.values()), dtype=np.float32)
        rows = np.repeat(np.arange(self._size, dtype=np.int32), [len(doc) for doc in documents])
        lengths = np.bincount(rows, counts, self._size)
        relative = lengths[rows] / max(lengths.sum() / max(self._size, 1), 1)
        frequency = np.bincount(columns, minlength=len(self._columns))
        rarity = np.log1p((self._size - frequency + 0.5) / (frequency + 0.5))
        weights = rarity[columns] * counts / (counts + _K1 * (1 - _B + _B * relative))
        order = np.argsort(columns, kind="stable")
        self._rows = rows[order]
        self._weights = weights[order].astype(np.float32)
        self._frequency, self._ends = frequency, np.cumsum(frequency)

    def scores(self, query: Mapping[str, float]) -> Scores:
        known = [term for term in query if term in self._columns]
        columns = np.array([self._columns[term] for term in known], dtype=int)
        sizes = self._frequency[columns]
        # The positions of all those columns' postings, end to end.
        at = np.repeat(self._ends[columns] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        weights = self._weights[at] * np.repeat([query[term] for term in known], sizes)
        return np.bincount(self._rows[at], weights, self._size).astype(np.float32)
