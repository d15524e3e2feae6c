"""How well each passage of an index answers a query."""

import numpy as np

from rubric_assets.embedding import Vectors
from rubric_assets.judging.evidence.bm25 import Scores
from rubric_assets.judging.evidence.index import Index
from rubric_assets.judging.evidence.kinds import Kind, is_peripheral
from rubric_assets.judging.evidence.query import Need, Query

_FIT: dict[Need, dict[Kind, float]] = {
    "code": {"code": 1.0, "config": 0.9, "prose": 0.6, "output": 0.4},
    "execution": {"code": 0.7, "config": 0.5, "prose": 0.5, "output": 1.0},
    "result": {"code": 0.4, "config": 0.3, "prose": 0.7, "output": 1.0},
    "writing": {"code": 0.6, "config": 0.5, "prose": 1.0, "output": 0.6},
}
_PERIPHERAL = 0.6


class Ranker:
    def __init__(self, index: Index) -> None:
        self._index = index
        own = np.array([_PERIPHERAL if is_peripheral(path) else 1.0 for path in index.paths])
        self._priors = {
            need: own[index.file_of] * [fit[passage.kind] for passage in index.passages]
            for need, fit in _FIT.items()
        }

    def scores(self, query: Query, vector: Vectors) -> Scores:
        index, words = self._index, query.weights()
        passage = _scaled(index.passage_words.scores(words)) + _scaled(index.vectors @ vector)
        file = _scaled(index.file_words.scores(words))
        path = _scaled(index.path_words.scores(words)) + _scaled(index.path_vectors @ vector)
        return (passage + (file + path / 2)[index.file_of]) * self._priors[query.need]


def _scaled(scores: Scores) -> Scores:
    return np.maximum(scores, 0) / max(float(scores.max()), 1e-6)
