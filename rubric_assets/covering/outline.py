"""A rubric as the model reads it: whole, or the part of it that is nearest to the demands."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rubric_assets.judging.evidence.bm25 import WordIndex
from rubric_assets.judging.evidence.query import query_for
from rubric_assets.judging.evidence.words import WORDS
from rubric_assets.llm.tokens import estimate_tokens
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.scoring import shares

Numbered = Sequence[tuple[int, Criterion]]


def outline(criteria: Numbered, letter: str) -> str:
    seen: set[str] = set()
    return "\n".join(line for n, c in criteria for line in _lines(f"{letter}{n}", c, seen))


def _lines(label: str, criterion: Criterion, seen: set[str]) -> Iterator[str]:
    """With the headings above it that are not `seen` yet."""
    for depth, branch in enumerate(criterion.ancestors):
        if branch.id not in seen:
            seen.add(branch.id)
            yield f"{' ' * depth}# {' '.join(branch.text.split())}"
    penalty = " (a penalty)" if criterion.weight < 0 else ""
    yield f"{' ' * len(criterion.ancestors)}{label}{penalty}: {' '.join(criterion.text.split())}"


class Excerpts:
    def __init__(self, rubric: Rubric) -> None:
        share = shares(rubric)
        # To fail a criterion that has no weight changes no score.
        self.whole: Numbered = list(enumerate((c for c in rubric.criteria if share[c.id]), 1))

    def nearest(self, demands: Sequence[Criterion], tokens: int) -> Numbered:
        """What fits. The demands take turns to choose the criteria that share their words."""
        if estimate_tokens(outline(self.whole, "R")) <= tokens:
            return self.whole
        scores = np.array([self._index.scores(query_for(c).weights()) for c in demands])
        turns = np.argsort(-scores.round(3), axis=1, kind="stable").T.ravel()
        chosen: list[int] = []
        seen: set[str] = set()
        for position in dict.fromkeys(turns.tolist()):
            number, criterion = self.whole[position]
            tokens -= estimate_tokens("\n".join(_lines(f"R{number}", criterion, seen))) + 1
            if tokens < 0 and chosen:
                break
            chosen.append(position)
        return [self.whole[position] for position in sorted(chosen)]

    @cached_property
    def _index(self) -> WordIndex:
        texts = (" ".join([*(b.text for b in c.ancestors[-2:]), c.text]) for _, c in self.whole)
        return WordIndex([WORDS.term_counts(text) for text in texts])
