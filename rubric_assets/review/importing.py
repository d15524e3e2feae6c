"""Storing a sheet that a reviewer has edited."""

from dataclasses import dataclass
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.review.sheets import (
    CriterionOrigin,
    Subject,
    VerdictOrigin,
    edited_rubric,
    read_origin,
    reviewed_verdict,
)
from rubric_assets.review.stored import PaperReviews
from rubric_assets.rubric.fields import Entry, as_text
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.tabular import read_table


@dataclass(frozen=True)
class ImportedRubric:
    experiment: str
    rubric_id: str
    """The version that holds what the sheet says."""
    is_new: bool
    n_criteria: int
    n_reworded_or_added: int


@dataclass(frozen=True)
class ImportedVerdicts:
    experiment: str
    rubric_id: str
    n_corrected: int
    n_confirmed: int
    n_new: int
    """Of those, how many were not in force already."""
    n_notes_ignored: int
    """Notes beside verdicts that were neither changed nor confirmed."""


def import_sheet(path: Path, reviews_dir: Path) -> ImportedRubric | ImportedVerdicts:
    """Store the whole sheet, or nothing if any row is wrong."""
    rows = [(entry, read_origin(entry, str(path))) for entry in read_table(path, str(path))]
    sources = {(type(origin), origin.subject) for _, origin in rows if origin}
    if not sources:
        raise InputError(
            f"{path}: no row has an origin; import a sheet that `rubrics review export` wrote, "
            "with its origin column"
        )
    if len(sources) > 1:
        raise InputError(
            f"{path}: the rows come from {len(sources)} exports; import each by itself"
        )
    kind, subject = sources.pop()
    reviews = PaperReviews(reviews_dir, subject.experiment, subject.paper)
    if kind is CriterionOrigin:
        criteria = [(e, o) for e, o in rows if not isinstance(o, VerdictOrigin)]
        return _import_rubric(criteria, subject, reviews, path)
    if added := [entry for entry, origin in rows if not origin]:
        raise InputError(f"{path}: {added[0].place} has no origin; verdicts cannot be added")
    verdicts = [(e, o) for e, o in rows if isinstance(o, VerdictOrigin)]
    return _import_verdicts(verdicts, subject, reviews, path)


def _import_rubric(
    rows: list[tuple[Entry, CriterionOrigin | None]],
    subject: Subject,
    reviews: PaperReviews,
    path: Path,
) -> ImportedRubric:
    rubric = edited_rubric(rows, str(path))
    origins = [origin for _, origin in rows if origin]
    if rubric_digest(rubric) == origins[0].digest:
        rubric_id, is_new = subject.rubric_id, False
    else:
        rubric_id, is_new = reviews.add_rubric(rubric, subject.rubric_id, path.name)
    before = {(origin.id, origin.text) for origin in origins}
    changed = sum((criterion.id, criterion.text) not in before for criterion in rubric.criteria)
    return ImportedRubric(subject.experiment, rubric_id, is_new, len(rubric.criteria), changed)


def _import_verdicts(
    rows: list[tuple[Entry, VerdictOrigin]], subject: Subject, reviews: PaperReviews, path: Path
) -> ImportedVerdicts:
    reviewed, confirmed, notes_ignored = {}, 0, 0
    for entry, origin in rows:
        if not (correction := reviewed_verdict(entry, origin, str(path))):
            notes_ignored += bool(as_text(entry.fields.get("note")))
        elif (origin.candidate, origin.id) in reviewed:
            raise InputError(f"{path}: {entry.place} reviews the same verdict as an earlier row")
        else:
            reviewed[origin.candidate, origin.id] = correction
            confirmed += correction.verdict == origin.verdict
    new = reviews.add_verdicts(list(reviewed.values()), path.name)
    return ImportedVerdicts(
        subject.experiment,
        subject.rubric_id,
        n_corrected=len(reviewed) - confirmed,
        n_confirmed=confirmed,
        n_new=len(new),
        n_notes_ignored=notes_ignored,
    )
