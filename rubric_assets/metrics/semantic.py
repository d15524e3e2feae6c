"""Matching a rubric's criteria with its reference's by the cosine of their embeddings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from rubric_assets.embedding import Embedder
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

    def scores(self, threshold: float) -> dict[str, float]:
        close = self._close(threshold)
        covered = close.any(axis=0)
        precision, recall = float(close.any(axis=1).mean()), float(covered.mean())
        pairs = len(self._pairs(threshold))
        return {
            "precision": precision,
            "recall": recall,
            "f1": 2 * precision * recall / (precision + recall) if precision else 0.0,
            "weighted_recall": float(np.average(covered, weights=self._weights)),
            "one_to_one_precision": pairs / len(self._ids),
            "one_to_one_recall": pairs / len(self._reference_ids),
            "one_to_one_f1": 2 * pairs / (len(self._ids) + len(self._reference_ids)),
        }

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
        close = self._close(threshold)
        gain = np.where(close, min(close.shape) + self._cosines, 0.0)
        rows, columns = linear_sum_assignment(gain, maximize=True)
        return {int(r): int(c) for r, c in zip(rows, columns, strict=True) if close[r, c]}
