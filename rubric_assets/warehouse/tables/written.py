"""Tables of rubrics and of what they were written from."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import CallIds, CriterionId, Method, PaperId, Row, RubricId


@dataclass(frozen=True, kw_only=True)
class RubricRow(Row):
    """One rubric of one paper. A baseline without a rubric has a row with no criteria."""

    table = "rubrics"
    paper: PaperId
    rubric_id: RubricId
    setting: Annotated[str, "How it was written, or the name of the import or baseline."]
    model: Annotated[str, "The spec's name for the model that wrote it; 'none' without one."]
    repeat: Annotated[int, "Which repeat, from 0."] = 0
    origin: Annotated[str, "reference, generated, floor, imported, reviewed or baseline."]
    scale: Annotated[str | None, "importance, tree, points or weights; NULL for a baseline."]
    n_criteria: Annotated[int, "Number of criteria; the leaves of a tree."]
    uses_example: Annotated[bool, "The writer saw another paper's checklist."] = False
    uses_scaffold: Annotated[bool, "The writer worked in the tool loop."] = False
    uses_skill: Annotated[bool, "The writer had the distilled procedure."] = False
    by_passages: Annotated[bool, "The paper exceeded the context and was read in parts."] = False
    example_paper: Annotated[str | None, "The paper whose checklist was the example."] = None
    excluded_reason: Annotated[str | None, "Why headline means leave it out, if they do."] = None
    version: Annotated[int, "1, and one more for each review."] = 1
    parent_id: Annotated[str | None, "The rubric that it was refined or reviewed from."] = None
    source: Annotated[str | None, "The file that it was imported from."] = None
    method: Method = None
    content_hash: Annotated[str, "Hash of the criteria and weights."]
    call_ids: CallIds


@dataclass(frozen=True, kw_only=True)
class CriterionRow(Row):
    """One criterion of a rubric."""

    table = "criteria"
    paper: PaperId
    rubric_id: RubricId
    criterion_id: CriterionId
    position: Annotated[int, "Order in the rubric, from 0."]
    text: Annotated[str, "What the candidate must satisfy."]
    importance: Annotated[int, "1 to 5. On other scales it is derived, and never used to score."]
    weight: Annotated[float, "As the rubric states it: importance, points or weight in a tree."]
    share: Annotated[float, "Exact share of the score; negative for a penalty."]
    category: Annotated[str, "Code Development, Code Execution, Result Analysis, or an own one."]
    category_inferred: Annotated[bool, "True when the category was guessed from the text."]
    ancestors: Annotated[str, "JSON list of {id, text, weight} from a tree's root down."]
    tags: Annotated[list[str], "Labels that the rubric's own format gives it."]
    quote: Annotated[str | None, "The paper's words that support it, if its writer gave them."] = (
        None
    )
    place: Annotated[str | None, "The heading of the section that holds the quote."] = None
    category_evidence: Annotated[
        str | None, "What decides an own category: code, execution, result or writing."
    ] = None


@dataclass(frozen=True, kw_only=True)
class CategoryRow(Row):
    """One of the spec's own categories."""

    table = "categories"
    category: Annotated[str, "As in criteria."]
    category_evidence: Annotated[str, "As in criteria."]
    description: Annotated[str, "What writers are told of it."]


@dataclass(frozen=True, kw_only=True)
class RubricNoteRow(Row):
    """What a rubric's writer reported and did not grade."""

    table = "rubric_notes"
    paper: PaperId
    rubric_id: RubricId
    position: Annotated[int, "Order among the rubric's notes, from 0."]
    kind: Annotated[
        str, "contradiction (in the paper), set_aside (a part of it) or dropped (a criterion)."
    ]
    text: Annotated[str, "What it is about, and why."]
    quote: Annotated[str | None, "In a contradiction, the paper's words."] = None
    place: Annotated[str | None, "The heading of the section that holds the quote."] = None
    other_quote: Annotated[str | None, "The paper's words that disagree with the quote."] = None
    other_place: Annotated[str | None, "The heading of the section that holds those."] = None


@dataclass(frozen=True, kw_only=True)
class TranscriptRow(Row):
    """One message of a scaffolded run."""

    table = "transcripts"
    paper: PaperId
    rubric_id: RubricId
    position: Annotated[int, "Order in the run, from 0."]
    role: Annotated[str, "system, user, assistant or tool."]
    message: Annotated[str, "The whole message as JSON."]


@dataclass(frozen=True, kw_only=True)
class ExampleRow(Row):
    """A checklist shown to writers as the example."""

    table = "examples"
    paper: Annotated[str | None, "The paper that it is a rubric of, if that is one of the spec's."]
    position: Annotated[int, "A writer sees the first that is not of the paper in hand."]
    checklist: Annotated[str, "The checklist as JSON."]


@dataclass(frozen=True, kw_only=True)
class SkillRow(Row):
    """The written procedure of the skill setting."""

    table = "skills"
    paper: Annotated[str | None, "The paper of the recorded run; NULL for a given file."]
    model: Annotated[str | None, "The spec's name for the model that distilled it."]
    text: Annotated[str, "The procedure."]
    call_ids: CallIds
