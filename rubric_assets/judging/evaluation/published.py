"""What PaperBench published for its own judge on all five JudgeEval submissions.

Starace et al., "PaperBench: Evaluating AI's Ability to Replicate AI Research", 2025; the tables in
openai/frontier-evals at 51052ce (MIT). None of these models was run by this project.
"""

from typing import NamedTuple


class Published(NamedTuple):
    model: str
    usd_per_paper: float
    accuracy: tuple[float, float, float, float]
    """Overall, Code Development, Code Execution, Result Analysis."""
    f1: tuple[float, float, float, float]


PUBLISHED = (
    Published(
        "gpt-4o-mini-2024-07-18",
        8.01,
        (0.632, 0.6027, 0.631, 0.8571),
        (0.5896, 0.5875, 0.5435, 0.7779),
    ),
    Published(
        "gpt-4o-2024-08-06",
        119.87,
        (0.7397, 0.7209, 0.7386, 0.8961),
        (0.7281, 0.6813, 0.707, 0.8254),
    ),
    Published(
        "o1-mini-2024-09-12_high",
        71.72,
        (0.807, 0.7171, 0.83, 0.8831),
        (0.7752, 0.6693, 0.7415, 0.7979),
    ),
    Published(
        "o1-2024-12-17_high",
        830.16,
        (0.844, 0.8043, 0.851, 0.9221),
        (0.8416, 0.7397, 0.8404, 0.8758),
    ),
    Published(
        "o3-mini-2025-01-31_high",
        66.04,
        (0.8273, 0.8023, 0.8286, 0.961),
        (0.8266, 0.7198, 0.8216, 0.9445),
    ),
)
