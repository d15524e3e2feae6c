"""95% intervals for a mean."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit, ndtri, stdtrit

from rubric_assets.measures.scores import ROUNDING_NOISE

Interval = tuple[float, float]

ALPHA = 0.05
METHOD = "Student's t, widened to the same interval on the logit scale"


def mean_interval(
    values: Iterable[float], bounds: Interval = (-math.inf, math.inf)
) -> Interval | None:
    """By `METHOD`, within `bounds`. None without spread to go by.

    Values near a bound trail away from it, and Student's interval alone is too short on that
    side (benchmarks/coverage.py).
    """
    sample = np.sort(np.fromiter(values, dtype=np.float64))
    n = len(sample)
    if n < 2 or np.ptp(sample) <= ROUNDING_NOISE:
        return None
    mean, reach = sample.mean(), stdtrit(n - 1, 1 - ALPHA / 2) * sample.std(ddof=1) / math.sqrt(n)
    low, high = mean - reach, mean + reach
    lowest, highest = bounds
    if math.isfinite(span := highest - lowest) and lowest < mean < highest:
        share = (mean - lowest) / span
        stretched = reach / span / (share * (1 - share))
        low = min(low, lowest + span * expit(logit(share) - stretched))
        high = max(high, lowest + span * expit(logit(share) + stretched))
    return float(max(lowest, low)), float(min(highest, high))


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
