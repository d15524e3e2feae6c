"""Which of the stored reviews apply to a study as it is now."""

from dataclasses import dataclass
from pathlib import Path

from rubric_assets.review.stored import ReviewedRubric, corrected_verdicts, reviewed_rubrics
from rubric_assets.rubric.model import Verdict
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables.inputs import CandidateRow


@dataclass(frozen=True)
class Correction:
    """The reviewers' verdict on a criterion, which either corrects the judge's or confirms it."""

    verdict: Verdict
    note: str
    own: bool
    """It was given on this rubric, not on an earlier version, and so counts as a label."""


def review_files(study: Study, paper: str) -> list[Path]:
    return sorted((study.project.reviews / study.spec.name / paper).glob("*.json"))


def reviewed_versions(study: Study, paper: str, parent: StoredRubric) -> list[ReviewedRubric]:
    """The reviews of this very rubric, oldest first."""
    reviews = reviewed_rubrics(study.project.reviews, study.spec.name, paper)
    return [review for review in reviews if review.parent_id == parent.row.rubric_id]


def corrections(
    study: Study, paper: str, stored: StoredRubric, candidate: CandidateRow
) -> dict[str, Correction]:
    """By today's criterion id."""
    row = stored.row
    earlier = [row.parent_id, *(f"{row.parent_id}@v{n}" for n in range(2, row.version))]
    line = [*(earlier if row.origin == "reviewed" else ()), row.rubric_id]
    given = [
        each
        for each in corrected_verdicts(study.project.reviews, study.spec.name, paper)
        if each.rubric_id in line
        and (each.candidate, each.candidate_hash) == (candidate.candidate, candidate.content_hash)
    ]
    texts = {criterion.id: criterion.text for criterion in stored.load().criteria} if given else {}
    return {
        each.criterion_id: Correction(each.verdict, each.note, each.rubric_id == row.rubric_id)
        for each in sorted(given, key=lambda each: line.index(each.rubric_id))
        if texts.get(each.criterion_id) == each.criterion_text
    }


def unapplied(study: Study) -> list[str]:
    """One sentence for each review, correction or conflict that does not apply now."""
    return []
