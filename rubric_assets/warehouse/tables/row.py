"""The base of the row types."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

PaperId = Annotated[str, "The paper's id: the name of its folder or file."]
RubricId = Annotated[str, "Joins to rubrics within an experiment, such as rice/direct/writer/0."]
CriterionId = Annotated[str, "Joins to criteria within a rubric."]
CandidateName = Annotated[str, "Joins to candidates within a paper."]
CallIds = Annotated[list[str], "The llm_calls behind this row, paid in this run or replayed."]
Method = Annotated[str | None, "The prompts and rules that made it, as a name and a hash."]


@dataclass(frozen=True, kw_only=True)
class Row:
    """Fields are `Annotated[type, comment]`, the docstring is the table's comment.

    In the database each table also has `experiment` and `cell` (which joins to `cells`).
    """

    table: ClassVar[str]
