"""Which of the stored reviews apply to a study as it is now. They follow content, not names."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from rubric_assets.llm.store import ResponseStore
from rubric_assets.review.opinions import (
    Opinion,
    by_criterion,
    name_and_version,
    opinions_in,
    standing,
)
from rubric_assets.review.stored import UNDATED, ReviewedRubric, reviewed_rubrics, reviewed_verdicts
from rubric_assets.rubric.fields import as_category
from rubric_assets.rubric.model import Criterion, Verdict
from rubric_assets.rubric.own_categories import OwnCategories, find_category
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.papers import PARSED_PAPERS
from rubric_assets.study.references import REFERENCE
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables.inputs import CandidateRow, PaperRow

# Format 1 gave the time of an import in whole seconds.
_ROUNDING = timedelta(seconds=1)


@dataclass(frozen=True)
class Correction:
    """The reviewers' verdict on a criterion, which either corrects the judge's or confirms it."""

    verdict: Verdict
    note: str
    reviewer: str
    own: bool
    """It was given on this rubric, not on an earlier version, and so counts as a label."""


Reviews = tuple[list[ReviewedRubric], list[Opinion]]
_READ: WeakKeyDictionary[Study, dict[str, Reviews | None]] = WeakKeyDictionary()


def review_folders(study: Study, paper: str) -> list[Path]:
    """Those of papers that are gone, as this one may be one of them renamed; then its own."""
    root = study.project.reviews / study.spec.name
    if study not in _READ:
        _READ[study] = {folder.name: None for folder in sorted(root.glob("*/"))}
    return [*(root / name for name in _READ[study] if name not in study.sources), root / paper]


def review_files(study: Study, paper: str) -> list[Path]:
    return [path for f in review_folders(study, paper) for path in sorted(f.glob("*.json"))]


def reviews_in(study: Study, folder: Path) -> Reviews:
    """Of one of the `review_folders`, read once for each study."""
    found = _READ[study].get(folder.name)
    if found is None:
        found = reviewed_rubrics(folder), opinions_in(reviewed_verdicts(folder))
        _READ[study][folder.name] = found
    return found


def reviews_of(study: Study, paper: str, parent: StoredRubric) -> list[ReviewedRubric]:
    """The reviews of this very rubric, oldest first, as they are stored."""
    found = {}
    for folder in review_folders(study, paper):
        for review in reviews_in(study, folder)[0]:
            if folder.name != paper and not _has_title(study, paper, review.title):
                continue
            if review.parent_hash:
                applies = review.parent_hash in _hashes(parent)
            else:
                applies = _could_be_of(study, review, parent, is_renamed=folder.name != paper)
            if applies and _names(study, review.parent_id, review.parent_hash, parent):
                found[review.imported_at, review.version] = review
    return [found[key] for key in sorted(found)]


def reviewed_versions(study: Study, paper: str, parent: StoredRubric) -> list[ReviewedRubric]:
    """Ready to store: with rising versions, and with what the writer said beside the criteria."""
    versions: list[ReviewedRubric] = []
    for review in reviews_of(study, paper, parent):
        original = parent.load()
        sources: dict[str, dict[str, Any]] = {
            c.id: {"quote": c.quote, "place": c.place} for c in original.criteria
        }
        by_id, known = {c.id: c for c in original.criteria}, study.spec.known_categories
        saw_known = review.parent_hash in parent.cell.readings
        criteria = tuple(
            _categorised(replace(c, **sources.get(c.id, {})), by_id.get(c.id), known, saw_known)
            for c in review.rubric.criteria
        )
        rubric = replace(review.rubric, criteria=criteria, notes=original.notes)
        version = max([review.version, *(each.version + 1 for each in versions)])
        versions.append(review.model_copy(update={"rubric": rubric, "version": version}))
    return versions


def _categorised(
    criterion: Criterion, original: Criterion | None, categories: OwnCategories, saw_known: bool
) -> Criterion:
    """By the spec's categories as they are now, unless the reviewer chose a built-in one."""
    if original and original.evidence:
        # Before it was declared, an own category such as Results was read as a built-in one.
        stated = not saw_known and as_category(original.category) == criterion.category
        if stated or criterion.category_inferred or not criterion.category:
            names = ("category", "category_inferred", "evidence")
            return replace(criterion, **{name: getattr(original, name) for name in names})
    named = find_category([criterion.category or ""], categories)
    return named.given_to(criterion) if named else criterion


def opinions_on(
    study: Study, paper: str, stored: StoredRubric, candidate: CandidateRow
) -> dict[str, list[Opinion]]:
    """By today's criterion id. A version inherits those on the versions before it."""
    hashes = study.editions(CANDIDATES, paper, candidate.candidate)
    found = [
        opinion
        for folder in review_folders(study, paper)
        for opinion in reviews_in(study, folder)[1]
        if opinion.said.candidate_hash in hashes
    ]
    if not found:
        return {}
    today = {row.candidate: row.content_hash for row in study.rows(CANDIDATES, paper, CandidateRow)}
    titled = {t for t in {o.review.title for o in found} if _has_title(study, paper, t)}
    own = set(reviews_in(study, review_folders(study, paper)[-1])[1])
    return by_criterion(
        (
            opinion
            for opinion in found
            if (opinion in own or opinion.review.title in titled)
            and opinion.said.is_on(candidate.candidate, hashes, today)
            and _names(study, opinion.said.rubric_id, opinion.said.parent_hash, stored)
            and opinion.version <= stored.row.version
        ),
        stored.load(),
    )


def corrections(
    study: Study, paper: str, stored: StoredRubric, candidate: CandidateRow
) -> dict[str, Correction]:
    found = {}
    for id_, opinions in opinions_on(study, paper, stored, candidate).items():
        last = (kept := standing(opinions))[-1]
        agreeing = [each for each in kept if each.said.verdict == last.said.verdict]
        found[id_] = Correction(
            last.said.verdict,
            "; ".join(dict.fromkeys(each.said.note for each in agreeing if each.said.note)),
            ", ".join(each.review.reviewer for each in agreeing),
            own=last.version == stored.row.version,
        )
    return found


def _hashes(stored: StoredRubric) -> set[str]:
    """Each content hash that releases have given to the rubric, or to its original."""
    cell = stored.cell
    return {*cell.inputs.get("original", cell.readings), *cell.inputs.get("aliases", cell.aliases)}


def _names(study: Study, rubric_id: str, parent_hash: str | None, stored: StoredRubric) -> bool:
    """By its name; or by its content, where the spec no longer has that name."""
    name = name_and_version(rubric_id)[0]
    if name == name_and_version(stored.row.rubric_id)[0]:
        return True
    spec, (setting, *writer) = study.spec, name.split("/")
    settings = (REFERENCE, *spec.imports, *(each.name for each in spec.generate.settings))
    is_gone = setting not in settings or (bool(writer) and writer[0] not in spec.generate.models)
    return is_gone and parent_hash in _hashes(stored)


def _has_title(study: Study, paper: str, title: str | None) -> bool:
    return title is None or title in (r.title for r in study.rows(PARSED_PAPERS, paper, PaperRow))


def _could_be_of(
    study: Study, review: ReviewedRubric, parent: StoredRubric, is_renamed: bool
) -> bool:
    """Format 1 gives only the rubric's name. But no review is of what a model wrote after it."""
    if is_renamed:
        texts = {criterion.text for criterion in parent.load().criteria}
        if 2 * sum(c.text in texts for c in review.rubric.criteria) < len(review.rubric.criteria):
            return False
    replies = filter(None, map(ResponseStore(study.project.responses).get, parent.row.call_ids))
    times = (datetime.fromisoformat(reply.created_at).replace(tzinfo=UTC) for reply in replies)
    return review.imported_at == UNDATED or all(t - _ROUNDING <= review.imported_at for t in times)
