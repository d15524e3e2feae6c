"""Rubrics or their verdicts, from the published database, as rows for a reviewer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from secrets import token_hex
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.project import Project
from rubric_assets.review.opinions import (
    Opinion,
    by_criterion,
    contexts,
    disagree,
    name_and_version,
    opinions_in,
    standing,
)
from rubric_assets.review.published import Published, require
from rubric_assets.review.sheets import Subject, VerdictOrigin, origin_cell, rubric_sheet
from rubric_assets.review.stored import (
    ReviewedRubric,
    reviewed_rubrics,
    reviewed_verdicts,
    title_in,
)
from rubric_assets.rubric.grades import citations_text
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.scoring import shares
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import JudgmentRow
from rubric_assets.warehouse.tables.written import CategoryRow, RubricRow

SheetRow = dict[str, Any]
_SHOWN_CHARACTERS = 4000


def rubric_rows(project: Project, results: Published, row: RubricRow) -> list[SheetRow]:
    subject, rubric = _subject(project, results, row), results.rubric(row)
    stored = (r for folder in subject.folders(project) for r in reviewed_rubrics(folder))
    review = next((r for r in reversed(list(stored)) if _is_published_as(r, row, rubric)), None)
    if review:
        subject = subject.model_copy(update={"review_hash": rubric_digest(review.rubric)})
    own = {each.category: each.category_evidence for each in results.rows(CategoryRow)}
    return rubric_sheet(subject, rubric, review.conflicts if review else [], own)


def _is_published_as(review: ReviewedRubric, row: RubricRow, rubric: Rubric) -> bool:
    """A number alone does not tell, as deleting a review frees it for the next."""
    ours, theirs = (
        [(c.id, c.text, c.weight, c.ancestors) for c in each.criteria]
        for each in (review.rubric, rubric)
    )
    name = name_and_version(review.parent_id)[0]
    is_named = (name, review.version) == name_and_version(row.rubric_id)
    return (is_named and ours == theirs) or rubric_digest(review.rubric) == rubric_digest(rubric)


def verdict_rows(
    project: Project,
    results: Published,
    rubrics: Sequence[RubricRow],
    candidates: Sequence[str],
    ranked: bool,
) -> list[SheetRow]:
    """For the named candidates, or for all. If `ranked`, those most worth a look come first."""
    found = [each for row in rubrics for each in _verdict_rows(project, results, row)]
    if not found:
        raise InputError(f"no candidate was judged against {rubrics[0].rubric_id}")
    for name in candidates:
        require(name, sorted({row["candidate"] for _, row in found}), "judged candidate")
    if ranked:
        found.sort(key=lambda each: -each[0])
    rows = [row for _, row in found if not candidates or row["candidate"] in candidates]
    unused = {"part of", "quote", "place", "reviews"} - {n for r in rows for n in r if r[n]}
    return [{name: row[name] for name in row if name not in unused} for row in rows]


def _subject(project: Project, results: Published, row: RubricRow) -> Subject:
    title = paper.title if (paper := results.papers.get(row.paper)) else None
    folders = sorted((project.reviews / results.experiment).glob("*/"))
    gone = (folder for folder in folders if title and folder.name not in results.papers)
    return Subject(
        experiment=results.experiment,
        paper=row.paper,
        rubric_id=row.rubric_id,
        parent_hash=results.original(row).content_hash or None,
        title=title,
        former_names=tuple(folder.name for folder in gone if title_in(folder) == title),
    )


def _verdict_rows(
    project: Project, results: Published, row: RubricRow
) -> Iterator[tuple[float, SheetRow]]:
    subject, rubric, citations = (
        _subject(project, results, row),
        results.rubric(row),
        results.citations(row),
    )
    context, export = contexts(rubric), token_hex(4)
    hashes = {c.candidate: c.content_hash for c in results.rows(CandidateRow, paper=row.paper)}
    name = name_and_version(row.rubric_id)[0]
    opinions = [
        opinion
        for folder in subject.folders(project)
        for opinion in opinions_in(reviewed_verdicts(folder))
        if name_and_version(opinion.said.rubric_id)[0] == name and opinion.version <= row.version
    ]
    for candidate, judgments in results.judgments(row).items():
        on_it = (o for o in opinions if o.said.is_on(candidate, {hashes[candidate]}, hashes))
        reviewed = by_criterion(on_it, rubric)
        judged = tuple(c for c in rubric.criteria if c.id in judgments)
        share = shares(replace(rubric, criteria=judged))
        for criterion in judged:
            judgment, said = judgments[criterion.id], standing(reviewed.get(criterion.id, ()))
            doubt, why = _doubt(judgment, said)
            origin = VerdictOrigin(
                sheet_version=2,
                subject=subject,
                id=criterion.id,
                text=criterion.text,
                context=context[criterion.id],
                candidate=candidate,
                candidate_hash=hashes[candidate],
                verdict=judgment.verdict,
                reviews=tuple(map(str, said)),
                export=export,
            )
            shown = {
                "reviews": "\n".join(f"{each}. {each.said.note}".strip() for each in said),
                "reasoning": judgment.reasoning,
                "citations": citations_text([*map(vars, citations[candidate, criterion.id])]),
                "part of": " > ".join(branch.text for branch in criterion.ancestors[1:]),
                "quote": criterion.quote,
                "place": criterion.place,
            }
            yield (
                doubt * abs(share[criterion.id]),
                {"candidate": candidate, "id": criterion.id, "text": criterion.text}
                | {"verdict": judgment.verdict, "confirmed": None, "note": None}
                | {column: text[:_SHOWN_CHARACTERS] for column, text in shown.items()}
                | {"why": why, "share": round(share[criterion.id], 4)}
                | {"of rubric": row.rubric_id, "origin": origin_cell(origin)},
            )


def _doubt(judgment: JudgmentRow, said: Sequence[Opinion]) -> tuple[float, str]:
    """A rough weight for how likely a look is to change the verdict, and the reason."""
    if said:
        return (1, "reviewers disagree") if disagree(said) else (0, "reviewed")
    if judgment.verdict == "error":
        return 1, "no verdict"
    signs = {
        "the votes were split": judgment.agreement is not None and judgment.agreement < 1,
        "the judge was unsure": judgment.doubtful or judgment.escalated,
        "no citation holds": judgment.unsupported,
    }
    why = "; ".join(sign for sign, holds in signs.items() if holds)
    return 0.5 if why else 0.1, why
