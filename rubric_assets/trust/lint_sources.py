"""The passage of the paper behind each criterion, found by meaning and by words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from semantic_text_splitter import TextSplitter

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.embedding import Embedder, Vectors

_PASSAGE_CHARACTERS = (300, 800)


@dataclass(frozen=True)
class Source:
    heading: str
    passage: str
    similarity: float
    shared_words: float
    """The share of the criterion's words that the passage has, the rare ones counting most."""


def find_sources(
    paper: Paper, texts: Sequence[str], vectors: Vectors, embedder: Embedder
) -> list[Source]:
    splitter = TextSplitter(_PASSAGE_CHARACTERS)
    passages = [
        (section.heading, passage)
        for section in (*paper.sections, Section("Addendum", paper.addendum))
        for passage in splitter.chunks(section.text)
    ] or [("", paper.title)]
    bodies = [passage for _, passage in passages]
    cosines = vectors @ embedder.embed(bodies).T
    overlaps = _overlaps(texts, bodies)
    return [
        Source(*passages[best], float(cosines[row, best]), float(overlaps[row, best]))
        for row, best in enumerate((cosines + overlaps).argmax(axis=1))
    ]


def _words(text: str) -> set[str]:
    # The first letters stand in for a stem.
    return {word[:6] for word in re.findall(r"\w+(?:\.\d+)?", text.casefold())}


def _overlaps(texts: Sequence[str], passages: Sequence[str]) -> Vectors:
    holders: dict[str, list[int]] = {}
    for column, passage in enumerate(passages):
        for word in _words(passage):
            holders.setdefault(word, []).append(column)
    columns = {word: np.array(found) for word, found in holders.items()}
    overlaps = np.zeros((len(texts), len(passages)), dtype=np.float32)
    for row, text in enumerate(texts):
        total = 0.0
        for word in sorted(_words(text)):
            rarity = np.log1p(len(passages) / len(holders.get(word, [0])))
            total += rarity
            if word in columns:
                overlaps[row, columns[word]] += rarity
        overlaps[row] /= total or 1
    return overlaps
