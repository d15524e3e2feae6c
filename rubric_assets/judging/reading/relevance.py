"""Which files bear on which criteria, by words alone, where a repository does not fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from rubric_assets.judging.evidence.bm25 import Scores, WordIndex
from rubric_assets.judging.evidence.index import closeness
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.evidence.layout import IMPORT
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.ranking import FIT, scaled
from rubric_assets.judging.evidence.words import term_counts, terms
from rubric_assets.judging.reading.excerpts import Excerpt

_PERIPHERAL = 0.5
_PATH = 0.6
_NEIGHBOUR = 0.35
_SHALLOW = 0.35
_FLATNESS = 3
"""The first file of a criterion is worth twice its fourth."""
_MOST_NAMESAKES = 50


class Relevance:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        paths = [excerpt.path for excerpt in excerpts]
        self._words = WordIndex([term_counts(excerpt.block) for excerpt in excerpts])
        self._path_words = WordIndex([Counter(set(terms(path))) for path in paths])
        own = np.array([_PERIPHERAL if is_peripheral(path) else 1.0 for path in paths])
        kinds = [kind_of(path) for path in paths]
        self._priors = {need: own * [fit[kind] for kind in kinds] for need, fit in FIT.items()}
        self._shallowness = 1 / np.sqrt([1 + path.count("/") for path in paths])
        links = np.array(_imports(excerpts), dtype=int).reshape(-1, 2)
        self._from, self._to = np.vstack([links, links[:, ::-1]]).T

    def ranks(self, query: Query) -> Scores:
        """Each excerpt's place for this criterion, from 0."""
        words, prior = query.weights(), self._priors[query.need]
        own = scaled(self._words.scores(words)) + _PATH * scaled(self._path_words.scores(words))
        neighbour = np.zeros(len(own))
        np.maximum.at(neighbour, self._from, (own * prior)[self._to])
        scores = (own + _NEIGHBOUR * neighbour + _SHALLOW * self._shallowness) * prior
        return np.argsort(np.argsort(-scores, kind="stable")).astype(np.float64)

    def worth(self, queries: Sequence[Query], deepest: float = np.inf) -> Scores:
        """To all these criteria together, of which each counts its `deepest` best excerpts."""
        total = np.zeros(len(self._shallowness))
        for ranks in map(self.ranks, queries):
            total += (ranks < deepest) / (ranks + _FLATNESS)
        return total


def _imports(excerpts: Sequence[Excerpt]) -> list[tuple[int, int]]:
    code = {
        n: excerpt.path for n, excerpt in enumerate(excerpts) if kind_of(excerpt.path) == "code"
    }
    modules: dict[str, list[int]] = defaultdict(list)
    for number, path in code.items():
        modules[PurePosixPath(path).stem].append(number)
    links = []
    for number, path in code.items():
        names = set(re.findall(r"\w+", " ".join(IMPORT.findall(excerpts[number].block))))
        for name in names & modules.keys():
            meant = max(modules[name][:_MOST_NAMESAKES], key=lambda n: closeness(path, code[n]))
            links += [(number, meant)] if meant != number else []
    return links
