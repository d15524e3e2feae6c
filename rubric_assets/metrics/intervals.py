"""95% intervals for a mean. They are seeded, and do not depend on the order of the values."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from rubric_assets.measures.scores import ROUNDING_NOISE

Interval = tuple[float, float]

ALPHA = 0.05
_RESAMPLES = 3999


def mean_interval(
    values: Iterable[float], bounds: Interval = (-math.inf, math.inf)
) -> Interval | None:
    """The studentized bootstrap, on neither side shorter than Student's, within `bounds`.

    Correlations of few candidates are skewed, and the percentile bootstrap misses their mean
    twice as often as it should (benchmarks/coverage.py). None without spread to go by.
    """
    sample = np.sort(np.fromiter(values, dtype=np.float64))
    n = len(sample)
    if n < 2 or np.ptp(sample) <= ROUNDING_NOISE:
        return None
    mean, deviation = sample.mean(), sample.std(ddof=1)
    student = float(stdtrit(n - 1, 1 - ALPHA / 2))
    lowest, highest = _pivots((sample - mean) / deviation)
    # An infinite pivot comes from resamples with no spread, as with a handful of values.
    below, above = (max(t, student) if math.isfinite(t) else student for t in (highest, -lowest))
    error = deviation / math.sqrt(n)
    return float(max(bounds[0], mean - below * error)), float(min(bounds[1], mean + above * error))


def share_interval(values: Iterable[float]) -> Interval | None:
    """Wilson's interval for values that are 0 or 1 (or between), sound even if all are alike."""
    sample = list(values)
    n = len(sample)
    if n < 2:
        return None
    share, z = math.fsum(sample) / n, float(ndtri(1 - ALPHA / 2))
    centre = (n * share + z * z / 2) / (n + z * z)
    reach = z * math.sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def _pivots(standardized: NDArray[np.float64]) -> Interval:
    n = len(standardized)
    weights = _resamples(n)
    means = weights @ standardized
    variances = weights @ standardized**2 - means**2
    variances[variances < ROUNDING_NOISE] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        pivots = means / np.sqrt(variances / (n - 1))
    pivots = np.sort(np.where(np.abs(means) < ROUNDING_NOISE, 0, pivots))
    tail = round((_RESAMPLES + 1) * ALPHA / 2)
    return float(pivots[tail - 1]), float(pivots[-tail])


@lru_cache(maxsize=16)
def _resamples(n: int) -> NDArray[np.float64]:
    """A row for each resample: the share of it that each value makes up."""
    return np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), size=_RESAMPLES) / n
