"""The stage that judges every candidate against every rubric of its paper."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from rubric_assets.files import digest
from rubric_assets.generation.extract import extract
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.session import Session
from rubric_assets.ranges import Range
from rubric_assets.review.stored import ReviewedVerdict as Correction
from rubric_assets.review.stored import corrected_verdicts
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.spec.model import NO_MODEL
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.guidance import excluded_reason
from rubric_assets.study.judging_desk import (
    JudgingDesk,
    as_judged,
    judge_models,
    judge_version,
    unjudged,
)
from rubric_assets.study.judgment_checks import JUDGMENT_CHECKS
from rubric_assets.study.papers import paper_hash
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.rubrics import RUBRICS, all_rubrics, unwritten
from rubric_assets.study.stage import Cell, Result, Stage, without_model
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.evaluated import JudgeLabelRow
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow, ScoreRow
from rubric_assets.warehouse.tables.written import RubricRow

_SAMPLED_CRITERIA = 24
_SAMPLING_ERROR = Range(0.6, 1.4)


def _key(rubric_id: str, candidate: CandidateRow) -> str:
    return f"{rubric_id} on {candidate.candidate}"


def _plan(study: Study, paper: str) -> list[Cell]:
    desk = JudgingDesk(study, JUDGMENTS.name, paper)
    shared = {"paper": paper_hash(study, paper), "judge": judge_version(study)}
    rubrics, candidates = all_rubrics(study, paper), study.rows(CANDIDATES, paper, CandidateRow)
    reviews = corrected_verdicts(study.project.reviews, study.spec.name, paper)
    baselines = study.spec.judge.baselines if candidates else ()
    excluded = excluded_reason(study, paper)
    writer = study.spec.judge.model or NO_MODEL
    cells = [
        Cell(
            f"{paper}/{baseline}",
            {"model": writer, "excluded": excluded},
            without_model(partial(_baseline_header, paper, baseline, writer, excluded)),
        )
        for baseline in baselines
    ]
    # Candidate by candidate, so that each repository is read and indexed once.
    for candidate in candidates:
        inputs = {**shared, "candidate": candidate.content_hash}
        for rubric in rubrics:
            corrections = [c for c in reviews if _applies(c, rubric.row, candidate)]
            own = {
                "rubric": rubric.row.content_hash,
                "corrections": digest(*map(asdict, corrections)) if corrections else None,
            }
            compute = partial(_judge, desk, rubric, candidate, corrections)
            cells.append(Cell(_key(rubric.row.rubric_id, candidate), inputs | own, compute))
        for baseline in baselines:
            compute = partial(_rate, desk, baseline, candidate)
            cells.append(Cell(_key(f"{paper}/{baseline}", candidate), inputs, compute))
    return cells


def _applies(correction: Correction, rubric: RubricRow, candidate: CandidateRow) -> bool:
    """A correction holds for the repository as it was reviewed, and carries to later versions."""
    earlier = [f"{rubric.parent_id}@v{version}" for version in range(2, rubric.version)]
    inherited = [rubric.parent_id, *earlier] if rubric.origin == "reviewed" else []
    return (
        correction.rubric_id in (rubric.rubric_id, *inherited)
        and correction.candidate == candidate.candidate
        and correction.candidate_hash == candidate.content_hash
    )


async def _judge(
    desk: JudgingDesk,
    stored: StoredRubric,
    candidate: CandidateRow,
    corrections: Sequence[Correction],
    session: Session,
) -> Result:
    rubric, rubric_id = as_judged(desk.study, stored.load()), stored.row.rubric_id
    judged = await desk.judge(session).judge(rubric, await desk.repository(candidate), desk.paper)
    # In the order of the versions, so that the latest one's review wins.
    by_criterion = {
        (c.criterion_id, c.criterion_text): c
        for c in sorted(corrections, key=lambda c: (len(c.rubric_id), c.rubric_id))
    }
    rows: list[Row] = []
    final = []
    for criterion, judgment in zip(rubric.criteria, judged, strict=True):
        correction = by_criterion.get((criterion.id, criterion.text))
        overruled = correction if correction and correction.verdict != judgment.verdict else None
        final.append(_corrected(judgment, overruled) if overruled else judgment)
        corrected_from = judgment.verdict if overruled else None
        rows += _judgment_rows(candidate, rubric_id, final[-1], corrected_from)
        if correction and correction.rubric_id == rubric_id:
            rows.append(_label_row(candidate, criterion, correction, judgment))
    score = desk.score_row(rubric_id, rubric, candidate.candidate, final)
    return Result([*rows, score], unjudged(final), failed=score.score is None)


def _label_row(
    candidate: CandidateRow, criterion: Criterion, correction: Correction, judgment: Judgment
) -> JudgeLabelRow:
    return JudgeLabelRow(
        labels="reviews",
        paper=candidate.paper,
        submission=candidate.candidate,
        criterion_id=criterion.id,
        text=criterion.text,
        category=str(criterion.category),
        label=correction.verdict,
        verdict=judgment.verdict,
        reasoning=judgment.reasoning,
        call_ids=list(judgment.call_ids),
    )


def _corrected(judgment: Judgment, correction: Correction) -> Judgment:
    said = f"Reviewed: {correction.note or correction.verdict}. The judge: {judgment.reasoning}"
    return replace(judgment, verdict=correction.verdict, reasoning=said, unsupported=False)


def _judgment_rows(
    candidate: CandidateRow, rubric_id: str, judgment: Judgment, corrected_from: str | None
) -> Iterator[Row]:
    place: dict[str, Any] = {
        "paper": candidate.paper,
        "rubric_id": rubric_id,
        "candidate": candidate.candidate,
        "criterion_id": judgment.criterion_id,
    }
    yield JudgmentRow(
        **place,
        verdict=judgment.verdict,
        reasoning=judgment.reasoning,
        unsupported=judgment.unsupported,
        agreement=judgment.agreement,
        escalated=judgment.escalated,
        corrected_from=corrected_from,
        call_ids=list(judgment.call_ids),
    )
    for citation in judgment.citations:
        yield CitationRow(**place, **vars(citation))


def _baseline_header(paper: str, baseline: str, model: str, excluded: str | None) -> list[Row]:
    return [
        RubricRow(
            paper=paper,
            rubric_id=f"{paper}/{baseline}",
            setting=baseline,
            model=model,
            origin="baseline",
            scale=None,
            n_criteria=0,
            excluded_reason=excluded,
            content_hash=digest(baseline),
            call_ids=[],
        )
    ]


async def _rate(
    desk: JudgingDesk, baseline: str, candidate: CandidateRow, session: Session
) -> Result:
    rating = await desk.judge(session).rate(baseline, await desk.repository(candidate), desk.paper)
    row = ScoreRow(
        paper=candidate.paper,
        rubric_id=f"{candidate.paper}/{baseline}",
        candidate=candidate.candidate,
        judge=desk.study.spec.models[desk.study.spec.judge.voters[0]].model,
        score=rating.value,
        judged_share=1.0,
        call_ids=list(rating.call_ids),
    )
    return Result([row])


def _forecast(study: Study, paper: str, session: Session) -> Iterator[Forecast]:
    if not study.spec.judge.voters or study.blocker(JUDGMENTS, paper):
        return
    desk, seen = JudgingDesk(study, JUDGMENTS.name, paper), set[str]()
    judge, rubrics = desk.judge(session), all_rubrics(study, paper)
    pending = {cell.key for cell in study.pending(JUDGMENTS, paper).values()}
    stand_in = stand_in_for_unwritten(desk)
    for candidate in study.rows(CANDIDATES, paper, CandidateRow):
        for stored in rubrics:
            if _key(stored.row.rubric_id, candidate) in pending:
                rubric = as_judged(study, stored.load())
                calls = judge.planned_calls(rubric, desk.read(candidate), desk.paper)
                yield from forecast_judging(calls, study.spec, session, seen)
        for baseline in study.spec.judge.baselines:
            if _key(f"{paper}/{baseline}", candidate) in pending:
                calls = judge.planned_rating(baseline, desk.read(candidate), desk.paper)
                yield from forecast_judging(calls, study.spec, session, seen)
        if stand_in:
            sample, factor = stand_in
            calls = judge.planned_calls(sample, desk.read(candidate), desk.paper)
            yield from (f.times(factor) for f in forecast_judging(calls, study.spec, None, set()))


def stand_in_for_unwritten(desk: JudgingDesk) -> tuple[Rubric, Range] | None:
    """Criteria that do not exist yet are priced like a sample of the paper's own statements.

    Returns the sample, and how many times as many criteria there will be.
    """
    expected = [estimate.criteria for _, estimate in unwritten(desk.study, desk.paper_id)]
    if not expected:
        return None
    statements = extract(desk.paper).criteria
    sample = Rubric(statements[:: max(1, len(statements) // _SAMPLED_CRITERIA)])
    criteria = sum(expected, Range())
    return sample, criteria * _SAMPLING_ERROR * Range.exactly(1 / len(sample.criteria))


JUDGMENTS = Stage(
    "judgments",
    "Pass or fail for every criterion on every candidate, and the weighted scores.",
    _plan,
    needs=(REFERENCES, RUBRICS, CANDIDATES),
    checks=JUDGMENT_CHECKS,
    applies=lambda spec: spec.candidates is not None,
    version=lambda study: [judge_version(study), study.spec.judge.baselines],
    models=judge_models,
    forecast=_forecast,
)
