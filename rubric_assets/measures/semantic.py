"""Matching a rubric's criteria with its reference's by the cosine of their embeddings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rubric_assets.embedding import Embedder
from rubric_assets.measures.metric import Metric
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.scoring import shares

Label = Literal["matched", "split", "merged", "missed", "extra"]
# Embeddings are single precision, so a text's cosine with itself can fall short of 1.
_COSINE_NOISE = 1e-6


@dataclass(frozen=True)
class Match:
    side: Literal["rubric", "reference"]
    criterion_id: str
    label: Label
    counterpart_id: str
    similarity: float
    paired: bool


@dataclass(frozen=True)
class Overlap:
    """Which criteria of each side have a match, at one threshold."""

    ours: NDArray[np.bool_]
    theirs: NDArray[np.bool_]
    their_weights: NDArray[np.float64]
    n_pairs: int


class Matching:
    """Two rubrics, neither empty, and the cosine of each pair of their criteria."""

    def __init__(self, rubric: Rubric, reference: Rubric, embedder: Embedder) -> None:
        self._ids = [criterion.id for criterion in rubric.criteria]
        self._reference_ids = [criterion.id for criterion in reference.criteria]
        reference_shares = shares(reference)
        self._weights = np.abs([reference_shares[name] for name in self._reference_ids])
        texts = [criterion.text for criterion in (*rubric.criteria, *reference.criteria)]
        vectors = embedder.embed(texts).astype(np.float64)
        self._cosines = vectors[: len(self._ids)] @ vectors[len(self._ids) :].T

    def overlap(self, threshold: float) -> Overlap:
        close = self._close(threshold)
        return Overlap(
            close.max(axis=1), close.max(axis=0), self._weights, len(self._pairs(threshold))
        )

    def matches(self, threshold: float) -> list[Match]:
        """Label both sides. A criterion left over by the pairing joins the nearest pair.

        No pair gains criteria on both sides, or the pairing would not be the largest.
        """
        close, pairs = self._close(threshold), self._pairs(threshold)
        partners = {column: row for row, column in pairs.items()}
        columns = dict(enumerate(self._cosines.argmax(axis=1).tolist())) | pairs
        rows = dict(enumerate(self._cosines.argmax(axis=0).tolist())) | partners
        split = {c for r, c in columns.items() if r not in pairs and close[r, c]}
        merged = {r for c, r in rows.items() if c not in partners and close[r, c]}

        def describe(row: int, column: int, alone: Label) -> tuple[Label, float]:
            label: Label = "matched"
            if not close[row, column]:
                label = alone
            elif column in split:
                label = "split"
            elif row in merged:
                label = "merged"
            return label, min(1.0, float(self._cosines[row, column]))

        ours, theirs, found = self._ids, self._reference_ids, []
        for row, column in columns.items():
            label, cosine = describe(row, column, "extra")
            found.append(Match("rubric", ours[row], label, theirs[column], cosine, row in pairs))
        for column, row in rows.items():
            label, cosine = describe(row, column, "missed")
            paired = column in partners
            found.append(Match("reference", theirs[column], label, ours[row], cosine, paired))
        return found

    def _close(self, threshold: float) -> NDArray[np.bool_]:
        return self._cosines >= threshold - _COSINE_NOISE

    def _pairs(self, threshold: float) -> dict[int, int]:
        """The largest one-to-one matching, and of those the most similar."""
        from scipy.optimize import linear_sum_assignment

        close = self._close(threshold)
        gain = np.where(close, min(close.shape) + self._cosines, 0.0)
        rows, columns = linear_sum_assignment(gain, maximize=True)
        return {int(r): int(c) for r, c in zip(rows, columns, strict=True) if close[r, c]}


def _f1(overlap: Overlap) -> float:
    precision, recall = float(overlap.ours.mean()), float(overlap.theirs.mean())
    return 2 * precision * recall / (precision + recall) if precision else 0.0


METRICS = (
    Metric(
        "precision",
        "Precision",
        "Share of criteria that match one of the reference.",
        "cosines",
        lambda o: float(o.ours.mean()),
    ),
    Metric(
        "recall",
        "Recall",
        "Share of the reference's criteria that are matched.",
        "cosines",
        lambda o: float(o.theirs.mean()),
    ),
    Metric(
        "f1",
        "Semantic F1",
        "Harmonic mean of precision and recall, taken per rubric.",
        "cosines",
        _f1,
        headline=True,
    ),
    Metric(
        "weighted_recall",
        "Weighted recall",
        "Share of the reference's weight that is matched.",
        "cosines",
        lambda o: float(np.average(o.theirs, weights=o.their_weights)),
    ),
    Metric(
        "one_to_one_precision",
        "One-to-one precision",
        "Precision when no criterion is used twice, so that splitting earns nothing.",
        "cosines",
        lambda o: o.n_pairs / len(o.ours),
    ),
    Metric(
        "one_to_one_recall",
        "One-to-one recall",
        "Recall when no criterion is used twice.",
        "cosines",
        lambda o: o.n_pairs / len(o.theirs),
    ),
    Metric(
        "one_to_one_f1",
        "One-to-one F1",
        "F1 when no criterion is used twice.",
        "cosines",
        lambda o: 2 * o.n_pairs / (len(o.ours) + len(o.theirs)),
    ),
)
