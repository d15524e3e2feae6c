"""How far a rubric's scores of some candidates agree with the reference's scores of them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rubric_assets.measures.metric import SIGNED, Metric, Undefined

Scores = NDArray[np.float64]

# Two points always lie on a line, so their correlation says nothing.
FEWEST_FOR_CORRELATION = 3
# The same weights summed in another order differ by far less; no real weight is as small.
ROUNDING_NOISE = 1e-12


class ScorePairs:
    """The two scores of each candidate, and why they may not bear a metric."""

    def __init__(self, scores: Sequence[float], reference: Sequence[float]) -> None:
        self.ours, self.theirs = without_noise(scores), without_noise(reference)
        self.unscored = _too_few(self.ours, 1)
        self.unordered = _too_few(self.ours, 2) or _constant(self.theirs, "reference")
        self.uncorrelated = (
            _too_few(self.ours, FEWEST_FOR_CORRELATION)
            or self.unordered
            or _constant(self.ours, "rubric")
        )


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


CORRELATIONS = {"pearson": pearson, "spearman": spearman}
"""Those that can be computed for many samples at once."""
METRICS = (
    Metric(
        "pearson",
        "Pearson",
        "Pearson correlation of the scores with the reference's.",
        "scores",
        lambda s: s.uncorrelated or float(pearson(s.ours, s.theirs)),
        bounds=SIGNED,
        headline=True,
    ),
    Metric(
        "spearman",
        "Spearman",
        "Spearman correlation of the scores with the reference's.",
        "scores",
        lambda s: s.uncorrelated or float(spearman(s.ours, s.theirs)),
        bounds=SIGNED,
        headline=True,
    ),
    Metric(
        "kendall",
        "Kendall",
        "Kendall's tau-b of the scores with the reference's.",
        "scores",
        lambda s: s.uncorrelated or _kendall(s.ours, s.theirs),
        bounds=SIGNED,
    ),
    Metric(
        "bias",
        "Bias",
        "Mean score minus the reference's; above 0 is too kind.",
        "scores",
        lambda s: s.unscored or float(np.mean(s.ours - s.theirs)),
        "nearer zero",
        SIGNED,
    ),
    Metric(
        "mae",
        "Mean absolute error",
        "Mean absolute difference from the reference's score.",
        "scores",
        lambda s: s.unscored or float(np.mean(np.abs(s.ours - s.theirs))),
        "lower",
        headline=True,
    ),
    Metric(
        "pair_order",
        "Pair order",
        "Share of pairs of candidates ordered alike; a tie counts half.",
        "scores",
        lambda s: s.unordered or _pair_order(s.ours, s.theirs),
    ),
    Metric(
        "same_best",
        "Same best",
        "How often its best candidate is the reference's best.",
        "scores",
        lambda s: s.unordered or float(np.mean(s.theirs[s.ours == s.ours.max()] == s.theirs.max())),
        yes_or_no=True,
    ),
)
