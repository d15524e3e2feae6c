"""The stage in which a model reads each rubric beside its paper's reference."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle

from rubric_assets.covering.asking import (
    METRIC_OF,
    Coverage,
    DemandReadings,
    covering_method,
    questions,
    read_coverage,
)
from rubric_assets.generation.extract import extract
from rubric_assets.judging.examiner import PlannedCall
from rubric_assets.llm.session import Session
from rubric_assets.metrics.rows import metric_rows
from rubric_assets.ranges import Range
from rubric_assets.rubric.model import Rubric
from rubric_assets.spec.model import Spec
from rubric_assets.study.cell import Cell, Paid
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.papers import load_paper
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.rubrics import RUBRICS, all_rubrics, to_be_written
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import PaidRecord
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.covered import CoverageRow

_STAND_IN_ERROR = Range(0.6, 1.4)


def _choices(spec: Spec) -> object:
    config = spec.models.get(spec.metrics.model or "")
    return config and [config.identity, config.context_tokens, spec.metrics.sample]


def _sides(study: Study, paper: str) -> tuple[StoredRubric | None, list[StoredRubric]]:
    rubrics = all_rubrics(study, paper)
    reference = next((rubric for rubric in rubrics if rubric.row.origin == "reference"), None)
    return reference, [rubric for rubric in rubrics if rubric is not reference]


def _key(stored: StoredRubric) -> str:
    return f"{stored.row.rubric_id}, covered"


def _plan(study: Study, paper: str) -> list[Cell]:
    reference, others = _sides(study, paper)
    if reference is None:
        return []
    config, size = study.spec.models[str(study.spec.metrics.model)], study.spec.metrics.sample

    async def ask(stored: StoredRubric, session: Session) -> Coverage:
        model = session.model(config, stage=COVERAGE.name, paper=paper)
        return await read_coverage(stored.load(), reference.load(), model, size)

    return [
        Cell(
            _key(stored),
            partial(_rows, stored, config.model),
            {"rubric": stored.cell.content},
            Paid(
                Coverage,
                partial(ask, stored),
                {"rubric": stored.cell, "reference": reference.cell},
                _choices,
                covering_method(),
            ),
        )
        for stored in others
    ]


def _rows(stored: StoredRubric, reader: str, coverage: Coverage, record: PaidRecord) -> list[Row]:
    rows: list[Row] = [
        CoverageRow(
            paper=stored.row.paper,
            rubric_id=stored.row.rubric_id,
            side=each.side,
            **vars(each.drawn),
            noticed=each.noticed,
            counterpart_ids=list(each.counterpart_ids),
            reasoning=each.reasoning,
            saw_all=each.saw_all,
            reader=reader,
            method=record.method,
            call_ids=list(each.call_ids),
        )
        for each in coverage.noticings
    ]
    for side, metric in METRIC_OF.items():
        share = coverage.share(side)
        (row,) = metric_rows(stored.row, {metric: share.value}, len(coverage.of(side)))
        rows.append(replace(row, sample_low=share.low, sample_high=share.high))
    return rows


def _forecast(study: Study, paper: str, session: Session) -> Iterator[Forecast]:
    reference, others = _sides(study, paper)
    if reference is None or study.blocker(COVERAGE, paper):
        return
    spec, name, seen = study.spec, str(study.spec.metrics.model), set[str]()

    def calls(rubric: Rubric) -> list[PlannedCall]:
        asked = questions(rubric, reference.load(), spec.models[name], spec.metrics.sample)
        return [PlannedCall(name, question.request, DemandReadings) for question in asked]

    unwritten = {a.rubric_id(paper): estimate for a, estimate in to_be_written(study, paper)}
    pending = {cell.key for cell in study.pending(COVERAGE, paper)}
    for stored in others:
        if _key(stored) in pending and stored.row.rubric_id not in unwritten:
            yield from forecast_judging(calls(stored.load()), spec, session, seen)
    # A rubric that does not exist yet is priced as so many of the paper's own statements.
    statements = extract(load_paper(study, paper)).criteria if unwritten else ()
    for estimate in unwritten.values():
        for count, factor in (
            (estimate.criteria.low, Range(_STAND_IN_ERROR.low, 0)),
            (estimate.criteria.high, Range(0, _STAND_IN_ERROR.high)),
        ):
            criteria = (
                replace(statement, id=str(n), text=f"{n}. {statement.text}")
                for n, statement in zip(range(max(1, round(count))), cycle(statements))
            )
            planned = forecast_judging(calls(Rubric(tuple(criteria))), spec, None, set())
            yield from (forecast.times(factor) for forecast in planned)


COVERAGE = Stage(
    "coverage",
    "A model's reading of each rubric beside the reference: which breaches would be noticed.",
    _plan,
    needs=(REFERENCES, RUBRICS),
    applies=lambda spec: spec.metrics.model is not None,
    options=_choices,
    models=lambda spec: filter(None, [spec.metrics.model]),
    forecast=_forecast,
)
