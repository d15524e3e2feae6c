"""Which files bear on which criteria, by words alone, where a repository does not fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from pathlib import PurePosixPath

import numpy as np

from rubric_assets.judging.evidence.bm25 import Scores, WordIndex
from rubric_assets.judging.evidence.index import closeness
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.evidence.layout import IMPORT
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.ranking import FIT, scaled
from rubric_assets.judging.evidence.words import WORDS
from rubric_assets.judging.reading.excerpts import Excerpt

_PERIPHERAL = 0.5
_PATH = 0.6
_NEIGHBOUR = 0.35
_PROMINENCE = 0.7
_FLATNESS = 3
"""The first file of a criterion is worth twice its fourth."""
_MOST_NAMESAKES = 50
_CHOICES_TO_FADE = 5


class Relevance:
    def __init__(self, excerpts: Sequence[Excerpt]) -> None:
        paths = [excerpt.path for excerpt in excerpts]
        self._words = WordIndex([WORDS.term_counts(excerpt.block) for excerpt in excerpts])
        self._path_words = WordIndex([Counter(set(WORDS.terms(path))) for path in paths])
        own = np.array([_PERIPHERAL if is_peripheral(path) else 1.0 for path in paths])
        kinds = [kind_of(path) for path in paths]
        self._priors = {need: own * [fit[kind] for kind in kinds] for need, fit in FIT.items()}
        self._prominence = _prominence(paths)
        links = np.array([*_imports(excerpts), *_configured(paths)], dtype=int).reshape(-1, 2)
        self._from, self._to = np.vstack([links, links[:, ::-1]]).T

    def ranks(self, query: Query) -> Scores:
        """Each excerpt's place for this criterion, from 0."""
        words, prior = query.weights(), self._priors[query.need]
        own = scaled(self._words.scores(words)) + _PATH * scaled(self._path_words.scores(words))
        neighbour = np.zeros(len(own))
        np.maximum.at(neighbour, self._from, (own * prior)[self._to])
        scores = (own + _NEIGHBOUR * neighbour + _PROMINENCE * self._prominence) * prior
        return np.argsort(np.argsort(-scores, kind="stable")).astype(np.float64)

    def worth(self, queries: Sequence[Query], deepest: float = np.inf) -> Scores:
        """To all these criteria together, of which each counts its `deepest` best excerpts."""
        total = np.zeros(len(self._prominence))
        for ranks in map(self.ranks, queries):
            total += (ranks < deepest) / (ranks + _FLATNESS)
        return total


def _prominence(paths: Sequence[str]) -> Scores:
    """From 0 to 1. A project's own files are few choices from the top; a copied library's, many."""
    steps = [path.split("/") for path in paths]
    entries: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for parts in steps:
        for depth, part in enumerate(parts):
            entries[tuple(parts[:depth])].add(part)
    choices = np.array(
        [sum(log(len(entries[tuple(p[:depth])])) for depth in range(len(p))) for p in steps]
    )
    prominence: Scores = np.exp((choices.min() - choices) / _CHOICES_TO_FADE)
    return prominence


def _configured(paths: Sequence[str]) -> list[tuple[int, int]]:
    """A configuration that is named after a module belongs with it."""
    modules = {PurePosixPath(p).stem: n for n, p in enumerate(paths) if kind_of(p) == "code"}
    return [
        (number, modules[name])
        for number, path in enumerate(paths)
        if "conf" in path.lower() or kind_of(path) == "config"
        for stem in [PurePosixPath(path).stem]
        for name in sorted({stem, *stem.split("_")} & modules.keys())
        if modules[name] != number
    ]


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
