"""The stage that judges every candidate against every rubric of its paper."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.generation.extract import extract
from rubric_assets.judging.baselines import Rated
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.session import Session
from rubric_assets.ranges import Range
from rubric_assets.rubric.categories import nearest_built_in
from rubric_assets.rubric.model import Rubric
from rubric_assets.spec.model import NO_MODEL
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.cell import Cell, Paid, Result
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.guidance import excluded_reason
from rubric_assets.study.judging import (
    PaperJudging,
    as_judged,
    judge_choices,
    judge_models,
    unjudged,
)
from rubric_assets.study.judgment_checks import JUDGMENT_CHECKS
from rubric_assets.study.paid_work import Verdicts
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.reviewed import Correction, corrections
from rubric_assets.study.rubrics import RUBRICS, all_rubrics, to_be_written
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import PaidRecord
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.evaluated import JudgeLabelRow
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow, ScoreRow
from rubric_assets.warehouse.tables.judges import JudgeScoreRow
from rubric_assets.warehouse.tables.written import RubricRow

_SAMPLED_CRITERIA = 24
_SAMPLING_ERROR = Range(0.6, 1.4)


def judged_rubrics(study: Study, paper: str, options: JudgeOptions) -> list[StoredRubric]:
    return [each for each in all_rubrics(study, paper) if options.takes(each.row.setting)]


def _plan(study: Study, paper: str) -> list[Cell]:
    judging, options = PaperJudging(study, JUDGMENTS.name, paper), study.spec.judge
    rubrics = judged_rubrics(study, paper, options)
    candidates = study.rows(CANDIDATES, paper, CandidateRow)
    baselines = options.baselines if candidates else ()
    header = {"model": options.model or NO_MODEL, "excluded": excluded_reason(study, paper)}
    cells = [
        Cell(f"{paper}/{b}", partial(_baseline_header, paper, b, **header), header)
        for b in baselines
    ]
    # Candidate by candidate, so that each repository is read and indexed once.
    for candidate in candidates:
        for rubric in rubrics:
            key, paid = judging.verdicts(rubric, candidate)
            corrected = corrections(study, paper, rubric, candidate)
            inputs = {
                "criteria": rubric.row.content_hash,
                "corrections": digest({id_: asdict(c) for id_, c in corrected.items()}),
                "errors": options.errors,
                "among_judges": bool(study.spec.judges),
            }
            rows = partial(_rows, judging, rubric, candidate, corrected)
            cells.append(Cell(key, rows, inputs, paid))
        for baseline in baselines:
            rate = partial(_rate, judging, baseline, candidate)
            rating_method = judging.described.rating_method(baseline)
            rated = Paid(Rated, rate, judging.built_on(candidate), judge_choices, rating_method)
            row = partial(_rating_rows, study, baseline, candidate)
            cells.append(Cell(judging.key(f"{paper}/{baseline}", candidate), row, paid=rated))
    return cells


def _rows(
    judging: PaperJudging,
    stored: StoredRubric,
    candidate: CandidateRow,
    corrected: Mapping[str, Correction],
    verdicts: Verdicts,
    record: PaidRecord,
) -> Result:
    rubric, rubric_id = as_judged(judging.options, stored), stored.row.rubric_id
    rows: list[Row] = []
    final = []
    for criterion, judgment in zip(rubric.criteria, verdicts.on(rubric), strict=True):
        correction = corrected.get(criterion.id)
        final.append(_corrected(judgment, correction))
        rows += _judgment_rows(
            candidate,
            rubric_id,
            final[-1],
            corrected_from=None if final[-1] is judgment else judgment.verdict,
            reviewer=(correction and correction.reviewer) or None,
            method=record.method,
        )
        if correction and correction.own:
            rows.append(
                JudgeLabelRow(
                    labels="reviews",
                    paper=candidate.paper,
                    submission=candidate.candidate,
                    criterion_id=criterion.id,
                    text=criterion.text,
                    category=nearest_built_in(criterion),
                    label=correction.verdict,
                    verdict=judgment.verdict,
                    reasoning=judgment.reasoning,
                    call_ids=list(judgment.call_ids),
                )
            )
    score = judging.score_row(rubric_id, rubric, candidate.candidate, final, record.method)
    if judging.study.spec.judges:  # To compare judges, each stands without the reviews.
        own = judging.score_row(
            rubric_id, rubric, candidate.candidate, verdicts.on(rubric), record.method
        )
        rows.append(JudgeScoreRow.of(judging.name, own))
    return Result(
        [*rows, score], None, unjudged(final), verdicts.all_failed and score.score is None
    )


def _corrected(judgment: Judgment, correction: Correction | None) -> Judgment:
    if correction is None or correction.verdict == judgment.verdict:
        return judgment
    said = f"Reviewed: {correction.note or correction.verdict}. The judge: {judgment.reasoning}"
    settled: dict[str, Any] = {"unsupported": False, "finding": None, "doubtful": False}
    return replace(judgment, verdict=correction.verdict, reasoning=said, **settled)


def _judgment_rows(
    candidate: CandidateRow, rubric_id: str, judgment: Judgment, **labels: Any
) -> Iterator[Row]:
    place: dict[str, Any] = {
        "paper": candidate.paper,
        "rubric_id": rubric_id,
        "candidate": candidate.candidate,
        "criterion_id": judgment.criterion_id,
    }
    yield JudgmentRow(
        **place,
        **labels,
        verdict=judgment.verdict,
        reasoning=judgment.reasoning,
        unsupported=judgment.unsupported,
        agreement=judgment.agreement,
        escalated=judgment.escalated,
        finding=judgment.finding,
        doubtful=judgment.doubtful,
        call_ids=list(judgment.call_ids),
    )
    for citation in judgment.citations:
        yield CitationRow(**place, **vars(citation))


def _baseline_header(paper: str, baseline: str, model: Any, excluded: str | None) -> list[Row]:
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
    judging: PaperJudging, baseline: str, candidate: CandidateRow, session: Session
) -> Rated:
    repository = await judging.repository(candidate)
    return await judging.judge(session).rate(baseline, repository, judging.paper)


def _rating_rows(
    study: Study, baseline: str, candidate: CandidateRow, rating: Rated, record: PaidRecord
) -> list[Row]:
    return [
        ScoreRow(
            paper=candidate.paper,
            rubric_id=f"{candidate.paper}/{baseline}",
            candidate=candidate.candidate,
            judge=study.spec.models[study.spec.judge.voters[0]].model,
            score=rating.value,
            judged_share=1.0,
            reasoning=rating.reasoning or None,
            method=record.method,
            call_ids=list(rating.call_ids),
        )
    ]


def _forecast(study: Study, paper: str, session: Session) -> Iterator[Forecast]:
    return forecast_verdicts(PaperJudging(study, JUDGMENTS.name, paper), JUDGMENTS, session)


def forecast_verdicts(judging: PaperJudging, stage: Stage, session: Session) -> Iterator[Forecast]:
    study, paper, seen = judging.study, judging.paper_id, set[str]()
    if not judging.options.voters or study.blocker(stage, paper):
        return
    judge, pending = judging.judge(session), {cell.key for cell in study.pending(stage, paper)}
    known, stand_ins = rubrics_to_price(judging)
    for candidate in study.rows(CANDIDATES, paper, CandidateRow):
        for stored, rubric in known:
            if judging.key(stored.row.rubric_id, candidate) in pending:
                files = judging.read(candidate)
                earlier = judging.earlier(stored, candidate, files)
                calls = judge.planned_calls(rubric, files, judging.paper, earlier=earlier)
                yield from forecast_judging(calls, study.spec, session, seen)
        for baseline in judging.options.baselines:
            if judging.key(f"{paper}/{baseline}", candidate) in pending:
                calls = judge.planned_rating(baseline, judging.read(candidate), judging.paper)
                yield from forecast_judging(calls, study.spec, session, seen)
        for sample, factor in stand_ins:
            calls = judge.planned_calls(sample, judging.read(candidate), judging.paper)
            yield from (f.times(factor) for f in forecast_judging(calls, study.spec, None, set()))


def rubrics_to_price(
    judging: PaperJudging,
) -> tuple[list[tuple[StoredRubric, Rubric]], list[tuple[Rubric, Range]]]:
    """The rubrics that stay, and stand-ins for the others, each with how many times it counts.

    Criteria that do not exist yet are priced like a sample of the paper's own statements.
    """
    study, paper = judging.study, judging.paper_id
    known, stand_ins = [], []
    due = {
        each.rubric_id(paper): estimate
        for each, estimate in to_be_written(study, paper)
        if judging.options.takes(each.setting.name)
    }
    for stored in judged_rubrics(study, paper, judging.options):
        with suppress(InputError):  # `plan` names it
            rubric = as_judged(judging.options, stored)
            if study.is_due(stored.cell) or stored.row.rubric_id in due:
                stand_ins.append((rubric, _SAMPLING_ERROR))
            else:
                known.append((stored, rubric))
    expected = [e.criteria for key, e in due.items() if not study.cell(RUBRICS, paper, key)]
    if expected:
        statements = extract(judging.paper).criteria
        sample = Rubric(statements[:: max(1, len(statements) // _SAMPLED_CRITERIA)])
        times = sum(expected, Range()) * Range.exactly(1 / len(sample.criteria))
        stand_ins.append((sample, times * _SAMPLING_ERROR))
    return known, stand_ins


def unjudgeable(study: Study, paper: str) -> Iterator[str]:
    options = study.spec.judge
    for stored in judged_rubrics(study, paper, options) if options.code_only else ():
        try:
            as_judged(options, stored)
        except InputError as error:
            yield str(error)


JUDGMENTS = Stage(
    "judgments",
    "Pass or fail for every criterion on every candidate, and the weighted scores.",
    _plan,
    needs=(REFERENCES, CANDIDATES, RUBRICS),
    checks=JUDGMENT_CHECKS,
    applies=lambda spec: spec.candidates is not None,
    options=lambda spec: [
        judge_choices(spec),
        spec.judge.baselines,
        spec.judge.errors,
        spec.judge.reference,
        spec.judge.only,
    ],
    models=judge_models,
    forecast=_forecast,
)
