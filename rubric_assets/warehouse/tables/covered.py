"""The table behind the metrics `covered` and `supported`."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import CallIds, Method, PaperId, Row


@dataclass(frozen=True, kw_only=True)
class CoverageRow(Row):
    """A sampled criterion of a rubric or of its reference: would the other notice a breach?"""

    table = "coverage"
    paper: PaperId
    rubric_id: Annotated[str, "The rubric that was compared with the paper's reference."]
    side: Annotated[str, "Whose criterion this is: rubric or reference."]
    criterion_id: Annotated[str, "Joins to criteria within that side's rubric."]
    stands_for: Annotated[float, "Its share of that side's weight in the sample; they add up to 1."]
    draws: Annotated[int, "Times drawn by weight; 0 if taken outright, standing for itself."]
    noticed: Annotated[bool, "The other side would notice a breach, as the model reads it."]
    counterpart_ids: Annotated[list[str], "The other side's criteria that would fail."]
    reasoning: Annotated[str, "The model's reason."]
    saw_all: Annotated[bool, "False if the other side was too long, and its nearest part shown."]
    reader: Annotated[str, "The model that read the two."]
    method: Method
    call_ids: CallIds
