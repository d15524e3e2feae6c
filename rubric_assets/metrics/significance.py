"""Whether paired differences are beyond noise, and how many papers it would take."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from rubric_assets.measures.scores import ROUNDING_NOISE

_MOST_FOR_EXACT = 26
_PERMUTATIONS = 19_999
_POWER = 0.8
_MOST_PAPERS = 100_000


def permutation_p(differences: Sequence[float]) -> float:
    """Two-sided: how often random signs give a sum as far from zero as the observed one."""
    sizes = np.sort([abs(d) for d in differences if abs(d) > ROUNDING_NOISE])
    observed = abs(math.fsum(differences))
    if len(sizes) > _MOST_FOR_EXACT:
        sums = _signs(len(differences)) @ np.sort(np.abs(differences)).astype(np.float32)
        as_far = np.count_nonzero(np.abs(sums) >= observed - 1e-6 * sizes.sum())
        return float(as_far + 1) / (_PERMUTATIONS + 1)
    # Every pattern of signs is a pattern of one half with a pattern of the other.
    left, right = _signed_sums(sizes[::2]), _signed_sums(sizes[1::2])
    as_low = np.searchsorted(right, 100 * ROUNDING_NOISE - observed - left[::-1]).sum()
    return min(1.0, 2 * float(as_low) / (len(left) * len(right)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p) for p in adjusted]


def fewest_papers(alpha: float) -> int:
    """With fewer, even a win on every paper is not significant."""
    return math.ceil(math.log2(2 / alpha))


def papers_needed(difference: float, deviation: float, alpha: float) -> int | None:
    """For 80% power in a paired test. None where no study would be large enough."""
    if abs(difference) <= ROUNDING_NOISE:
        return None
    size = abs(difference) / max(deviation, ROUNDING_NOISE)

    def is_enough(n: int) -> bool:
        return bool(stdtr(n - 1, size * math.sqrt(n) - stdtrit(n - 1, 1 - alpha / 2)) >= _POWER)

    needed = bisect_left(range(_MOST_PAPERS), True, lo=fewest_papers(alpha), key=is_enough)
    return needed if needed < _MOST_PAPERS else None


def _signed_sums(sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate([sums - size, sums + size])
    return np.sort(sums)


@lru_cache(maxsize=4)
def _signs(n: int) -> NDArray[np.float32]:
    bits = np.random.default_rng(0).integers(2, size=(_PERMUTATIONS, n), dtype=np.int8)
    return (2 * bits - 1).astype(np.float32)
