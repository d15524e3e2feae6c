"""What people have said that the results do not follow."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from textwrap import shorten

from rubric_assets.errors import InputError
from rubric_assets.review.opinions import Opinion, disagree, standing
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.reviewed import (
    Reviews,
    opinions_on,
    review_folders,
    reviews_in,
    reviews_of,
)
from rubric_assets.study.rubrics import all_rubrics
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables.inputs import CandidateRow


def unapplied(study: Study) -> list[str]:
    """One sentence for each review, correction or conflict that does not apply now."""
    said: list[str] = []
    applied: set[int] = set()
    folders: dict[Path, Reviews] = {}
    for paper in study.papers:
        try:
            read = {folder: reviews_in(study, folder) for folder in review_folders(study, paper)}
            if any(map(any, read.values())):
                said += _conflicts(study, paper, applied)
                folders |= read
        except InputError as error:
            said.append(str(error))
    for folder in folders:
        said += _left_out(study, folder, applied)
    return list(dict.fromkeys(said))


def _conflicts(study: Study, paper: str, applied: set[int]) -> Iterator[str]:
    """It adds to `applied` all that it finds a place for."""
    rubrics = all_rubrics(study, paper)
    for stored in (each for each in rubrics if each.row.origin != "reviewed"):
        reviews = reviews_of(study, paper, stored)
        applied.update(map(id, reviews))
        for id_, sides in reviews[-1].conflicts if reviews else ():
            yield f"Conflict in the review of {stored.row.rubric_id}, {id_}: {sides}."
    for stored, candidate in product(rubrics, study.rows(CANDIDATES, paper, CandidateRow)):
        for id_, opinions in opinions_on(study, paper, stored, candidate).items():
            applied.update(map(id, opinions))
            if disagree(kept := standing(opinions)):
                place = f"{stored.row.rubric_id} on {candidate.candidate}, {id_}"
                yield f"Conflict in {place}: {'; '.join(map(str, kept))}, which counts."


def _left_out(study: Study, folder: Path, applied: set[int]) -> Iterator[str]:
    reviews, opinions = reviews_in(study, folder)
    kept_in = f"It is kept in {folder.relative_to(study.project.root)}."
    for review in reviews:
        if id(review) not in applied:
            yield (
                f"The review {review.parent_id}@v{review.version} by {review.reviewer} no longer "
                f"applies: the rubric that it was made from has changed or is missing. {kept_in}"
            )
    for opinion in opinions:
        if id(opinion) not in applied:
            said = opinion.said
            yield (
                f"The correction ({opinion}) of {said.rubric_id} on {said.candidate}, "
                f"{shorten(said.criterion_text, 80)!r}, no longer applies: "
                f"{_cause(study, folder.name, opinion)}. {kept_in}"
            )


def _cause(study: Study, paper: str, opinion: Opinion) -> str:
    if paper not in study.sources:
        return "no paper has that criterion and that candidate"
    candidates = study.stored(CANDIDATES, paper)
    if any(opinion.said.candidate_hash in cell.readings for cell in candidates):
        return "the criterion has changed or is missing"
    return "the candidate has changed or is missing"
