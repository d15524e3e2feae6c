"""Tables of what lint finds in a rubric, with no judge."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import CriterionId, PaperId, Row, RubricId


@dataclass(frozen=True, kw_only=True)
class LintFindingRow(Row):
    """One likely fault of a rubric, found by rules."""

    table = "lint_findings"
    paper: PaperId
    rubric_id: RubricId
    kind: Annotated[
        str,
        "repeated, bundled, unverifiable, unsupported_number, uncovered_experiment, "
        "uncovered_table, uncovered_figure, code_heavy or top_heavy.",
    ]
    criterion_id: Annotated[str | None, "The criterion at fault; NULL when it is the whole rubric."]
    subject: Annotated[str | None, "The other criterion, word, number, section, table or figure."]
    message: Annotated[str, "The finding in words."]


@dataclass(frozen=True, kw_only=True)
class CriterionSourceRow(Row):
    """The passage of the paper that is closest to a criterion."""

    table = "criterion_sources"
    paper: PaperId
    rubric_id: RubricId
    criterion_id: CriterionId
    heading: Annotated[str, "The section that holds the passage."]
    passage: Annotated[str, "The paper's own words."]
    overlap: Annotated[float, "Share of the criterion's words in the passage; low is doubtful."]
