"""The registry of metrics. Statistics, views, the report and the commands all follow it."""

from rubric_assets.measures import lexical, reading, scores, semantic
from rubric_assets.measures.metric import Basis, Metric, Undefined

METRICS: dict[str, Metric] = {
    metric.name: metric
    for module in (scores, lexical, semantic, reading)
    for metric in module.METRICS
}
RANKED_BY = ("pearson", "covered", "f1")
"""Settings are ranked by the first of these that has a value."""


def measure(basis: Basis, compared: object) -> dict[str, float | Undefined]:
    """Every metric of one basis."""
    return {m.name: m.compute(compared) for m in METRICS.values() if m.basis == basis and m.compute}


def headline_metrics() -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.headline]
