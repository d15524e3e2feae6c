"""Trust figures, with 95% intervals. They rate a rubric and its judge together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from rubric_assets.metrics.intervals import ALPHA, Interval, mean_interval, share_interval
from rubric_assets.rubric.scoring import score, shares
from rubric_assets.trust.trial import Trial, judged_on_all
from rubric_assets.trust.variants.deriving import README_ONLY, Role

_RESAMPLES = 1999
_TIE = 1e-12


@dataclass(frozen=True)
class Figure:
    value: float | None
    interval: Interval | None = None
    n: int = 0
    undefined_reason: str | None = None


def trust_figures(trial: Trial) -> dict[str, Figure]:
    harmful, harmless = _losses(trial, "harmful"), _losses(trial, "harmless")
    detection = _detection(harmful)
    return {
        "rating": _rating(trial, detection),
        "detection": detection,
        "drift": _drift(harmless),
        "separation": _separation(harmful, harmless),
        "ladder": _ladder(trial),
        "readme_only": _readme_only(trial),
    }


def _undefined(reason: str, n: int = 0) -> Figure:
    return Figure(None, n=n, undefined_reason=reason)


def _losses(trial: Trial, role: Role) -> list[float]:
    compared = (trial.compare(judged) for variant, judged in trial.variants if variant.role == role)
    return [comparison.loss for comparison in compared if comparison.loss is not None]


def _detection(losses: Sequence[float]) -> Figure:
    if not losses:
        return _undefined("no harmful change was made and judged")
    lowered = [float(loss > _TIE) for loss in losses]
    return Figure(fmean(lowered), share_interval(lowered), len(losses))


def _rating(trial: Trial, detection: Figure) -> Figure:
    """As a test suite must pass on the good program, before its failures on mutants count."""
    (verdicts,) = judged_on_all([trial.original])
    accepted = score(trial.rubric, verdicts, "exclude").value
    if detection.value is None or accepted is None:
        return detection
    interval = detection.interval and (
        accepted * detection.interval[0],
        accepted * detection.interval[1],
    )
    return Figure(accepted * detection.value, interval, detection.n)


def _drift(losses: Sequence[float]) -> Figure:
    if not losses:
        return _undefined("no harmless change was made and judged")
    moves = [abs(loss) for loss in losses]
    mean = fmean(moves)
    without_spread = (mean, mean) if len(moves) > 1 else None
    return Figure(mean, mean_interval(moves, (0, 1)) or without_spread, len(moves))


def _separation(harmful: Sequence[float], harmless: Sequence[float]) -> Figure:
    """The Mann-Whitney share, whose variance is at most a proportion's in the smaller group."""
    if not harmful or not harmless:
        return _undefined("it needs a harmful and a harmless change that were made and judged")
    share = fmean(
        0.5 if abs(cost - noise) <= _TIE else float(cost > noise)
        for cost, noise in product(harmful, harmless)
    )
    interval = share_interval([share] * min(len(harmful), len(harmless)))
    return Figure(share, interval, len(harmful) + len(harmless))


def _ladder(trial: Trial) -> Figure:
    """The original is the top rung. The interval is a bootstrap over the criteria."""
    rungs = [judged for variant, judged in trial.variants if variant.role == "rung"]
    if not rungs:
        return _undefined("no ladder could be made")
    sides = judged_on_all([trial.original, *rungs])
    scores = [score(trial.rubric, side, "exclude").value for side in sides]
    if None in scores:
        return _undefined("no criterion got a verdict on every rung", len(rungs))
    if len(set(scores)) == 1:
        return _undefined("the score is the same on every rung", len(rungs))
    (tau,) = _tau_b(np.array([scores], dtype=np.float64))
    share = shares(trial.rubric)
    earned = np.array([[share[id_] * (side[id_] == "pass") for side in sides] for id_ in sides[0]])
    size = len(earned)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    low, high = np.quantile(_tau_b(draws @ earned), [ALPHA / 2, 1 - ALPHA / 2])
    return Figure(float(tau), (float(min(low, tau)), float(max(high, tau))), len(rungs))


def _tau_b(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Of each row, with falling order; 0 for a row of ties."""
    above, below = zip(*combinations(range(scores.shape[1]), 2), strict=True)
    falls = scores[:, list(above)] - scores[:, list(below)]
    signs = np.where(np.abs(falls) > _TIE, np.sign(falls), 0)
    untied = np.maximum(np.abs(signs).sum(axis=1), 1)
    return np.asarray(signs.sum(axis=1) / np.sqrt(untied * len(above)), dtype=np.float64)


def _readme_only(trial: Trial) -> Figure:
    """Errors are left out, since counted as failures they would flatter the rubric."""
    judged = next((j for variant, j in trial.variants if variant.kind == README_ONLY), None)
    if judged is None:
        return _undefined("no README-only variant could be made")
    (verdicts,) = judged_on_all([judged])
    value = score(trial.rubric, verdicts, "exclude").value
    if value is None:
        return _undefined("no criterion got a verdict on the README-only variant")
    weights = np.abs([share for id_, share in shares(trial.rubric).items() if id_ in verdicts])
    # Kish's effective number: a few heavy criteria tell less than many equal ones.
    effective = round(weights.sum() ** 2 / (weights**2).sum())
    return Figure(value, share_interval([value] * effective), len(verdicts))
