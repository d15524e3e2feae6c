"""The passage of the paper behind each criterion.

It is found by words: embedding a paper's passages would take far longer than all the rest of lint.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from semantic_text_splitter import TextSplitter

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.trust.lint_wording import stems

_PASSAGE_CHARACTERS = (300, 800)


@dataclass(frozen=True)
class Source:
    heading: str
    passage: str
    overlap: float
    """The share of the criterion's words that the passage has, the rare ones counting most."""


def find_sources(paper: Paper, texts: Sequence[str]) -> list[Source]:
    splitter = TextSplitter(_PASSAGE_CHARACTERS)
    passages = [
        (section.heading, passage)
        for section in (*paper.sections, Section("Addendum", paper.addendum))
        for passage in splitter.chunks(section.text)
    ] or [("", paper.title)]
    holders: dict[str, list[int]] = {}
    for index, (_, passage) in enumerate(passages):
        for stem in _stems(passage):
            holders.setdefault(stem, []).append(index)
    sources = []
    for text in texts:
        shared, total = np.zeros(len(passages)), 0.0
        for stem in sorted(_stems(text)):
            found = holders.get(stem, [])
            rarity = math.log1p(len(passages) / (len(found) or 1))
            shared[found] += rarity
            total += rarity
        best = int(shared.argmax())
        sources.append(Source(*passages[best], float(shared[best] / (total or 1))))
    return sources


def _stems(text: str) -> set[str]:
    # Chinese and Japanese have no spaces, so each of their characters is a word.
    return set(stems(re.sub(r"[\u3040-\u9fff]", r" \g<0> ", text)))
