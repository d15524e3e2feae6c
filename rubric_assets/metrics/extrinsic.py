"""How far a rubric's scores of some candidates agree with the reference's scores of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

# Two points always lie on a line, so their correlation says nothing.
FEWEST_FOR_CORRELATION = 3
# The same weights summed in another order differ by far less; no real weight is as small.
ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class Undefined:
    reason: str


def agreement(scores: Sequence[float], reference: Sequence[float]) -> dict[str, float | Undefined]:
    """Every extrinsic metric, from the two scores of each candidate."""
    ours, theirs = without_noise(scores), without_noise(reference)
    unscored = _too_few(ours, 1)
    unordered = _too_few(ours, 2) or _constant(theirs, "reference")
    uncorrelated = _too_few(ours, FEWEST_FOR_CORRELATION) or unordered or _constant(ours, "rubric")
    return {
        "pearson": uncorrelated or float(pearson(ours, theirs)),
        "spearman": uncorrelated or float(spearman(ours, theirs)),
        "kendall": uncorrelated or _kendall(ours, theirs),
        "bias": unscored or float(np.mean(ours - theirs)),
        "mae": unscored or float(np.mean(np.abs(ours - theirs))),
        "pair_order": unordered or _pair_order(ours, theirs),
        "same_best": unordered or float(np.mean(theirs[ours == ours.max()] == theirs.max())),
    }


def without_noise(scores: Sequence[float]) -> Scores:
    """Make scores that differ only by rounding equal, so that they tie."""
    ordered = np.sort(np.asarray(scores, dtype=np.float64))
    levels = ordered[np.diff(ordered, prepend=-np.inf) > ROUNDING_NOISE]
    return levels[np.searchsorted(levels, scores, side="right") - 1]


def pearson(ours: Scores, theirs: Scores) -> Scores:
    """Along the last axis; NaN where a side is constant."""
    x, y = (side - side[..., :1] for side in (ours, theirs))  # exactly zero when constant
    x, y = (side - side.mean(axis=-1, keepdims=True) for side in (x, y))
    with np.errstate(invalid="ignore"):
        correlation = (x * y).sum(axis=-1) / np.sqrt((x * x).sum(axis=-1) * (y * y).sum(axis=-1))
    return np.asarray(np.clip(correlation, -1, 1))


def spearman(ours: Scores, theirs: Scores) -> Scores:
    # Wins minus losses is the average rank, up to scale and shift.
    return pearson(_orders(ours).sum(axis=-1), _orders(theirs).sum(axis=-1))


def _kendall(ours: Scores, theirs: Scores) -> float:
    """Tau-b, which allows for ties."""
    x, y = _orders(ours), _orders(theirs)
    return float((x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum()))


def _pair_order(ours: Scores, theirs: Scores) -> float:
    """Of the pairs that the reference tells apart, those ordered alike. A tie counts half."""
    return float((_orders(ours)[_orders(theirs) > 0].mean() + 1) / 2)


def _orders(scores: Scores) -> Scores:
    return np.asarray(np.sign(scores[..., :, None] - scores[..., None, :]))


def _too_few(scores: Scores, fewest: int) -> Undefined | None:
    if len(scores) >= fewest:
        return None
    if not len(scores):
        return Undefined("no candidate has both scores")
    return Undefined(f"fewer than {fewest} candidates have both scores")


def _constant(scores: Scores, side: str) -> Undefined | None:
    return None if np.ptp(scores) else Undefined(f"the {side}'s scores are constant")
