"""Tables of metrics and their statistics."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import PaperId, Row, RubricId


@dataclass(frozen=True, kw_only=True)
class MetricRow(Row):
    """One metric of one rubric against its paper's reference."""

    table = "metrics"
    paper: PaperId
    rubric_id: RubricId
    setting: Annotated[str, "As in rubrics."]
    model: Annotated[str, "As in rubrics."]
    repeat: Annotated[int, "As in rubrics."]
    metric: Annotated[str, "Such as rouge1, rougeL, precision, recall, f1, pearson, spearman."]
    threshold: Annotated[float | None, "The cosine threshold of a semantic metric."] = None
    synthetic: Annotated[bool, "Computed over the damage ladder, not real candidates."] = False
    value: Annotated[float | None, "NULL when undefined."]
    undefined_reason: Annotated[str | None, "Why the value is NULL."] = None
    n: Annotated[int, "Criteria or candidates behind the value."]
    excluded: Annotated[bool, "Left out of headline means; rubrics.excluded_reason says why."]
