"""ROUGE-1 and ROUGE-L F-measures between every criterion and every reference criterion."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rubric_assets.measures.metric import Metric
from rubric_assets.rubric.model import Rubric

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Wording:
    """The texts of two rubrics' criteria."""

    def __init__(self, rubric: Rubric, reference: Rubric) -> None:
        self.ours, self.theirs = ([c.text for c in side.criteria] for side in (rubric, reference))
        self.rouge = best_rouge(self.ours, self.theirs)


def rouge_matrices(
    texts: Sequence[str], references: Sequence[str]
) -> dict[str, NDArray[np.float64]]:
    """For each measure, a row for each text and a column for each reference."""
    from rapidfuzz.distance import LCSseq
    from rapidfuzz.process import cdist

    from rubric_assets.measures.tokens import tokenize

    vocabulary: dict[str, int] = {}
    encoded = [
        [vocabulary.setdefault(word, len(vocabulary)) for word in tokenize(text)]
        for text in (*texts, *references)
    ]
    split = len(texts)
    bags = _occurrences(encoded)
    in_common = {
        "rouge1": (bags[:split] @ bags[split:].T).toarray(),
        "rougeL": cdist(encoded[:split], encoded[split:], scorer=LCSseq.similarity),
    }
    lengths = np.array([len(words) for words in encoded])
    together = np.maximum(np.add.outer(lengths[:split], lengths[split:]), 1)
    return {name: 2.0 * counts / together for name, counts in in_common.items()}


def best_rouge(texts: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Each text's best score against any reference, averaged over the texts."""
    matrices = rouge_matrices(texts, list(dict.fromkeys(references)))
    return {name: float(matrix.max(axis=1).mean()) for name, matrix in matrices.items()}


def _occurrences(encoded: Sequence[Sequence[int]]) -> "csr_array":
    """A column for the k-th use of each word, so that a dot product is the clipped overlap."""
    from scipy.sparse import csr_array

    features: dict[tuple[int, int], int] = {}
    columns = [
        features.setdefault((word, use), len(features))
        for words in encoded
        for word, count in Counter(words).items()
        for use in range(count)
    ]
    starts = np.cumsum([0, *map(len, encoded)])
    return csr_array(
        (np.ones(len(columns), dtype=np.int32), np.array(columns, dtype=np.int64), starts),
        shape=(len(encoded), len(features)),
    )


METRICS = (
    Metric(
        "rouge1",
        "ROUGE-1",
        "Mean best ROUGE-1 F-measure of a criterion.",
        "words",
        lambda w: w.rouge["rouge1"],
        headline=True,
    ),
    Metric(
        "rougeL",
        "ROUGE-L",
        "Mean best ROUGE-L F-measure of a criterion.",
        "words",
        lambda w: w.rouge["rougeL"],
    ),
)
