"""Which of the ranked passages fit before the judge."""

from collections import Counter

import numpy as np

from rubric_assets.judging.evidence.bm25 import Scores
from rubric_assets.judging.evidence.index import Index
from rubric_assets.judging.evidence.passages import Passage


def select(index: Index, scores: Scores, chars: int) -> list[Passage]:
    chosen = []
    seen: Counter[str] = Counter()
    for number in np.argsort(-scores, kind="stable")[:300].tolist():
        passage = index.passages[number]
        if len(passage.text) <= chars and seen[passage.path] < 2:
            chosen.append(passage)
            seen[passage.path] += 1
            chars -= len(passage.text)
    return chosen
