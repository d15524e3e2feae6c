"""Tables of a good repository's variants, and of what each rubric made of them."""

from dataclasses import dataclass
from typing import Annotated

from rubric_assets.warehouse.tables.row import CallIds, PaperId, Row, RubricId

RATING_CAVEAT = (
    "Do not rank rubrics by the rating: in our test it did not reliably put an expert's rubric "
    "above a generic one."
)

_Variant = Annotated[str, "Joins to variants within a paper, such as hollow_function-1."]


@dataclass(frozen=True, kw_only=True)
class VariantRow(Row):
    """One changed copy of a paper's good repository."""

    table = "variants"
    paper: PaperId
    variant: _Variant
    candidate: Annotated[str, "The good repository that it was made from."]
    role: Annotated[str, "harmful, harmless, or rung for a step of the ladder."]
    kind: Annotated[str, "The kind of change, such as hollow_function; ladder for a rung."]
    rung: Annotated[int | None, "From 1, the least damaged; NULL for a single change."]
    description: Annotated[str, "What was done, in words."]
    content_hash: Annotated[str, "Hash of the variant's files."]


@dataclass(frozen=True, kw_only=True)
class VariantEditRow(Row):
    """One place where a variant differs from the good repository."""

    table = "variant_edits"
    paper: PaperId
    variant: _Variant
    kind: Annotated[str, "The kind of change that the edit belongs to."]
    action: Annotated[str, "edit, delete, move or create."]
    path: Annotated[str, "File, relative to the good repository's root."]
    start_line: Annotated[int | None, "First line in the original; NULL for a whole file."]
    end_line: Annotated[int | None, "Last line in the original, included."]
    moved_to: Annotated[str | None, "The new path of a moved file."]


@dataclass(frozen=True, kw_only=True)
class InapplicableKindRow(Row):
    """A kind of change that could not be made to the good repository."""

    table = "inapplicable_kinds"
    paper: PaperId
    kind: Annotated[str, "The kind of change."]
    reason: Annotated[str, "What the repository or the paper lacks."]


@dataclass(frozen=True, kw_only=True)
class VariantScoreRow(Row):
    """A variant beside the good repository, on the criteria that got a verdict on both."""

    table = "variant_scores"
    paper: PaperId
    rubric_id: RubricId
    variant: _Variant
    original_score: Annotated[float | None, "The good repository's score on those criteria."]
    score: Annotated[float | None, "The variant's score; NULL when there are no such criteria."]
    judged_share: Annotated[float, "Share of the rubric's weight that those criteria hold."]
    worse: Annotated[list[str], "Criteria whose verdict turned against the variant."]
    better: Annotated[list[str], "Criteria whose verdict turned in its favour."]
    n_not_asked: Annotated[
        int, "Criteria that kept their verdict, as the change lay too far down their evidence."
    ] = 0
    call_ids: CallIds


@dataclass(frozen=True, kw_only=True)
class TrustFigureRow(Row):
    """One trust figure. It rates the rubric and the judge together."""

    table = "trust_figures"
    paper: PaperId
    rubric_id: RubricId
    judge: Annotated[str, "Who judged. The similarity judge is a weak baseline."]
    figure: Annotated[
        str,
        "rating: detection times the good repository's score. "
        "detection: share of harmful changes that lower the score. drift: mean absolute change "
        "under harmless ones. ladder: Kendall's tau-b with the rungs' true order. readme_only: "
        "score of the README-only variant. separation: chance that a harmful change costs more "
        f"than a harmless one; 0.5 is blind. {RATING_CAVEAT}",
    ]
    value: Annotated[float | None, "NULL when undefined."]
    low: Annotated[float | None, "Lower end of the 95% interval."]
    high: Annotated[float | None, "Upper end of the 95% interval."]
    n: Annotated[int, "Variants behind the value; criteria for readme_only."]
    undefined_reason: Annotated[str | None, "Why the value is NULL."]
