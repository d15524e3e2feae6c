"""Tables of verdicts and scores."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import (
    CallIds,
    CandidateName,
    CriterionId,
    Method,
    PaperId,
    Row,
    RubricId,
)


@dataclass(frozen=True, kw_only=True)
class JudgmentRow(Row):
    """One criterion judged on one candidate."""

    table = "judgments"
    paper: PaperId
    rubric_id: RubricId
    candidate: CandidateName
    criterion_id: CriterionId
    verdict: Annotated[str, "pass, fail, or error when the judge gave no verdict."]
    reasoning: Annotated[str, "The judge's reasons, or the cause of the error."]
    unsupported: Annotated[bool, "A pass with no citation that holds."] = False
    agreement: Annotated[float | None, "Share of votes for the verdict; NULL with one vote."] = None
    escalated: Annotated[bool, "The stronger model decided it."] = False
    finding: Annotated[
        str | None, "met, differs, absent or not_shown; NULL from a judge that does not say."
    ] = None
    doubtful: Annotated[bool | None, "The judge said that it is unsure; NULL if unknown."] = None
    corrected_from: Annotated[str | None, "The judge's verdict, where a review set this one."] = (
        None
    )
    reviewer: Annotated[str | None, "Who gave or confirmed it in a review."] = None
    method: Method = None
    call_ids: CallIds


@dataclass(frozen=True, kw_only=True)
class CitationRow(Row):
    """Lines that the judge cited for a verdict."""

    table = "citations"
    paper: PaperId
    rubric_id: RubricId
    candidate: CandidateName
    criterion_id: CriterionId
    path: Annotated[str, "File, relative to the candidate's root."]
    start_line: Annotated[int, "First line, from 1; 0 when the quote is not in the file."]
    end_line: Annotated[int, "Last line, included."]
    quote: Annotated[str, "What the judge quoted."]
    holds: Annotated[bool, "The quote stands at that place in the repository."]


@dataclass(frozen=True, kw_only=True)
class ScoreRow(Row):
    """One candidate's score under one rubric or baseline."""

    table = "scores"
    paper: PaperId
    rubric_id: RubricId
    candidate: CandidateName
    synthetic: Annotated[bool, "True for a rung of the damage ladder."] = False
    judge: Annotated[str, "Who judged. The similarity judge is a weak baseline."]
    score: Annotated[float | None, "From 0 to 1; NULL when nothing was judged."]
    judged_share: Annotated[float, "Share of the rubric's weight that got a pass or a fail."]
    n_passed: Annotated[int, "Criteria passed."] = 0
    n_failed: Annotated[int, "Criteria failed."] = 0
    n_errors: Annotated[int, "Criteria without a verdict."] = 0
    reasoning: Annotated[str | None, "A baseline's reasons for its rating."] = None
    method: Method = None
    call_ids: CallIds
