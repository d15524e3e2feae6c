"""How well each passage of an index answers a query: by words and by meaning, at three levels.

Each signal is scaled so that its best is 1. benchmarks/evidence.py shows what each level adds.
"""

from dataclasses import dataclass

import numpy as np

from rubric_assets.embedding import Vectors
from rubric_assets.judging.evidence.bm25 import Scores
from rubric_assets.judging.evidence.index import Index
from rubric_assets.judging.evidence.kinds import Kind, is_peripheral, kind_of
from rubric_assets.judging.evidence.layout import Layout
from rubric_assets.judging.evidence.query import Need, Query

FIT: dict[Need, dict[Kind, float]] = {
    "code": {"code": 1.0, "config": 0.9, "prose": 0.5, "output": 0.3},
    "execution": {"code": 0.6, "config": 0.4, "prose": 0.4, "output": 1.0},
    "result": {"code": 0.3, "config": 0.3, "prose": 0.6, "output": 1.0},
    "writing": {"code": 0.6, "config": 0.5, "prose": 1.0, "output": 0.6},
}
_PERIPHERAL = 0.6
_LONGEST_CONFIG = 30_000


@dataclass(frozen=True)
class Weights:
    """Beside 1 for the passage's own words and 1 for its meaning."""

    file: float = 0.5
    path: float = 0.75
    layout: float = 0.3


class Ranker:
    def __init__(self, index: Index, weights: Weights | None = None) -> None:
        self._index = index
        self._weights = weights or Weights()
        self._layout = Layout(index)
        files = index.repository.files
        own = np.array([_PERIPHERAL if _is_aside(p, files[p]) else 1.0 for p in index.paths])
        self._priors = {
            need: own[index.file_of] * [fit[passage.kind] for passage in index.passages]
            for need, fit in FIT.items()
        }

    def scores(self, query: Query, vector: Vectors) -> Scores:
        index, layout, words = self._index, self._layout, query.weights(self._index.words)
        prior = self._priors[query.need]
        passage = scaled(index.passage_words.scores(words)) + scaled(index.vectors @ vector)
        file = scaled(index.file_words.scores(words)) + scaled(index.file_vectors @ vector)
        path = scaled(index.path_words.scores(words)) + scaled(index.path_vectors @ vector)
        path += scaled(layout.folder_scores(words))
        best = np.maximum.reduceat(passage * prior, index.file_starts) / 2
        place = layout.shallowness + layout.best_imported(best)
        weights = self._weights
        by_file = weights.file * file + weights.path * path + weights.layout * place
        scores: Scores = (passage + by_file[index.file_of]) * prior
        return scores


def _is_aside(path: str, text: str) -> bool:
    is_data = kind_of(path) == "config" and len(text) > _LONGEST_CONFIG
    return is_data or is_peripheral(path)


def scaled(scores: Scores) -> Scores:
    return np.maximum(scores, 0) / max(float(scores.max()), 1e-6)
