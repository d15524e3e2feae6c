"""Metrics regrouped for statistics: the paper is the unit, and repeats are averaged within it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.measured import MetricRow


class Arm(NamedTuple):
    """A row of the main table."""

    setting: str
    model: str


class MetricKey(NamedTuple):
    metric: str
    threshold: float | None
    synthetic: bool


@dataclass
class Series:
    """One metric of one arm."""

    repeats: dict[str, list[float]] = field(default_factory=dict)
    n_undefined: int = 0
    n_excluded: int = 0

    @cached_property
    def by_paper(self) -> dict[str, float]:
        return {paper: fmean(values) for paper, values in self.repeats.items()}

    def repeat_sd(self) -> float | None:
        squares = [
            (value - self.by_paper[paper]) ** 2
            for paper, values in self.repeats.items()
            for value in values
        ]
        freedom = len(squares) - len(self.repeats)
        return math.sqrt(math.fsum(squares) / freedom) if freedom else None

    def minus(self, other: "Series") -> dict[str, float]:
        """The difference on each paper that both have."""
        theirs = other.by_paper
        return {p: value - theirs[p] for p, value in self.by_paper.items() if p in theirs}


def collect(metrics: Sequence[MetricRow]) -> dict[MetricKey, dict[Arm, Series]]:
    """In an order that does not depend on that of the rows."""
    found: dict[MetricKey, dict[Arm, Series]] = defaultdict(lambda: defaultdict(Series))
    for row in metrics:
        series = found[MetricKey(row.metric, row.threshold, row.synthetic)][
            Arm(row.setting, row.model)
        ]
        if row.excluded:
            series.n_excluded += 1
        elif row.value is None:
            series.n_undefined += 1
        else:
            series.repeats.setdefault(row.paper, []).append(row.value)
    return {key: dict(sorted(found[key].items())) for key in sorted(found, key=repr)}


def deviation(values: Sequence[float]) -> float | None:
    return float(np.std(sorted(values), ddof=1)) if len(values) > 1 else None


def ranked_score(row: ScoreRow, min_judged: float) -> float | None:
    """The score, unless too little of its weight was judged."""
    return row.score if row.judged_share >= min_judged else None
