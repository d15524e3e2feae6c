"""What each metric is called, and which way is better."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metric:
    title: str
    better: Literal["higher", "lower", "nearer zero"] = "higher"
    bounds: tuple[float, float] = (0.0, 1.0)

    def merit(self, value: float) -> float:
        """Larger for the better of two values."""
        return {"higher": value, "lower": -value, "nearer zero": -abs(value)}[self.better]


_SIGNED = (-1.0, 1.0)

METRICS = {
    "pearson": Metric("Pearson", bounds=_SIGNED),
    "spearman": Metric("Spearman", bounds=_SIGNED),
    "kendall": Metric("Kendall", bounds=_SIGNED),
    "bias": Metric("Bias", "nearer zero", _SIGNED),
    "mae": Metric("Mean absolute error", "lower"),
    "pair_order": Metric("Pair order"),
    "same_best": Metric("Same best"),
    "rouge1": Metric("ROUGE-1"),
    "rougeL": Metric("ROUGE-L"),
    "precision": Metric("Precision"),
    "recall": Metric("Recall"),
    "f1": Metric("Semantic F1"),
    "weighted_recall": Metric("Weighted recall"),
    "one_to_one_precision": Metric("One-to-one precision"),
    "one_to_one_recall": Metric("One-to-one recall"),
    "one_to_one_f1": Metric("One-to-one F1"),
}
