"""Accuracy, macro F1 and Cohen's kappa of verdicts against labels, with 95% intervals."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_DRAWS = 4000
_JEFFREYS = 0.5


@dataclass(frozen=True)
class Figure:
    value: float | None
    low: float | None = None
    high: float | None = None
    undefined_reason: str | None = None


def agreement(pairs: Iterable[tuple[bool, bool]]) -> dict[str, Figure]:
    """Of (label, verdict) pairs, True for a pass.

    The intervals are a Bayesian bootstrap of the confusion matrix with Jeffreys' prior. Unlike
    plain resampling, it does not shrink to a point when a few criteria all agree.
    """
    counts = np.bincount([2 * label + verdict for label, verdict in pairs], minlength=4)
    if not counts.any():
        nothing = Figure(None, undefined_reason="no criterion got a verdict")
        return dict.fromkeys(("accuracy", "f1", "kappa"), nothing)
    draws = _metrics(np.random.default_rng(0).dirichlet(counts + _JEFFREYS, _DRAWS).T)
    figures = {}
    for name, value in _metrics(counts.astype(np.float64)).items():
        low, high = np.quantile(draws[name], [0.025, 0.975]).tolist()
        figures[name] = (
            Figure(None, undefined_reason="labels and verdicts are all the same")
            if np.isnan(value)
            else Figure(float(value), min(low, float(value)), max(high, float(value)))
        )
    return figures


def _metrics(cells: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    both_fail, false_pass, false_fail, both_pass = cells
    wrong = false_pass + false_fail
    by_chance = (both_pass + false_pass) * (false_pass + both_fail)
    by_chance += (both_pass + false_fail) * (false_fail + both_fail)
    with np.errstate(invalid="ignore"):
        f1_by_class = [2 * right / (2 * right + wrong) for right in (both_pass, both_fail)]
        return {
            "accuracy": (both_pass + both_fail) / cells.sum(axis=0),
            # As in PaperBench, a class that neither side uses is left out of the mean.
            "f1": np.nanmean(f1_by_class, axis=0),
            "kappa": 2 * (both_pass * both_fail - false_pass * false_fail) / by_chance,
        }
