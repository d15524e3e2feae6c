"""The metrics that a model reads from the two rubrics. `covering/` asks it."""

from rubric_assets.measures.metric import Metric

METRICS = (
    Metric(
        "covered",
        "Covered",
        "Share of the reference's weight whose breach the rubric would notice, read by a model.",
        "reading",
        headline=True,
    ),
    Metric(
        "supported",
        "Supported",
        "Share of the rubric's weight whose breach the reference would notice, read by a model.",
        "reading",
    ),
)
