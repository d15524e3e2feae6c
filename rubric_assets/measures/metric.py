"""What a metric declares about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Basis = Literal["scores", "words", "cosines", "reading"]
SIGNED = (-1.0, 1.0)


@dataclass(frozen=True)
class Undefined:
    reason: str


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    meaning: str
    basis: Basis
    compute: Callable[[Any], float | Undefined] | None = None
    """From the basis: `ScorePairs`, `Wording` or `Overlap`. A model's reading is paid for, so
    a stage of its own writes such a metric's rows."""
    better: Literal["higher", "lower", "nearer zero"] = "higher"
    bounds: tuple[float, float] = (0.0, 1.0)
    headline: bool = False
    """Shown in the report's main table and at the end of a run."""
    yes_or_no: bool = False
    """A paper's value is 0 or 1, so the mean is a share."""

    def merit(self, value: float) -> float:
        """Larger for the better of two values."""
        return {"higher": value, "lower": -value, "nearer zero": -abs(value)}[self.better]
