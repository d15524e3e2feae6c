"""What the metrics of criteria give a rubric of the wrong paper: the level that means nothing."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

from rubric_assets.embedding import Embedder
from rubric_assets.measures import measure
from rubric_assets.measures.lexical import Wording
from rubric_assets.measures.semantic import Matching
from rubric_assets.rubric.model import Rubric
from rubric_assets.warehouse.tables.measured import UnrelatedRow
from rubric_assets.warehouse.tables.row import Row

MOST_PAPERS = 20
"""Enough for a level, however large the study."""


def unrelated_rows(
    references: Mapping[str, Rubric], embedder: Embedder, threshold: float
) -> list[Row]:
    """Each paper's reference is taken as a rubric of the paper before it, in the order of ids."""
    ordered = [references[paper] for paper in sorted(references)]
    values: dict[str, list[float]] = defaultdict(list)
    for reference, other in zip(ordered, [*ordered[1:], *ordered[:1]], strict=True):
        if other is reference:
            continue
        found = measure("words", Wording(other, reference))
        found |= measure("cosines", Matching(other, reference, embedder).overlap(threshold))
        for metric, value in found.items():
            if isinstance(value, float):
                values[metric].append(value)
    return [
        UnrelatedRow(metric=m, mean=fmean(each), n_papers=len(each)) for m, each in values.items()
    ]
