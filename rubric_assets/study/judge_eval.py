"""The stage that runs the spec's judge on submissions which people have graded."""

from collections.abc import Iterator
from functools import partial

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.files import content_digest, digest
from rubric_assets.judging.evaluation import Grading, find_gradings, label_rows
from rubric_assets.llm.session import Session
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_graded
from rubric_assets.rubric.scoring import code_only
from rubric_assets.study.cell import Cell, Paid, Reading, Result
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.judging import PaperJudging, judge_choices, judge_models, unjudged
from rubric_assets.study.paid_work import Verdicts
from rubric_assets.study.papers import read_source, reading_of, source_signature
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study
from rubric_assets.warehouse.store import PaidRecord


def _gradings(study: Study) -> dict[str, Grading]:
    found = find_gradings(study.spec.judge_eval) if study.spec.judge_eval else []
    return {f"{grading.paper}/{grading.name}": grading for grading in found}


def _plan(study: Study, _: str) -> list[Cell]:
    cells = []
    for key, grading in _gradings(study).items():
        if grading.submission is None:
            cells.append(
                Cell(key, lambda: Result([], None, "left out, as its submission was not found"))
            )
            continue
        labels = {"labels": study.signature(grading.labels)}
        inputs = labels | {
            "submission": study.signature(grading.submission),
            "paper": grading.paper in study.sources and source_signature(study, grading.paper),
        }
        cells.append(Cell(f"{key}, as read", partial(_read, study, grading), inputs))
        if files := study.find(JUDGE_EVAL, WHOLE_EXPERIMENT, cells[-1]):
            judging = PaperJudging(study, JUDGE_EVAL.name, grading.paper)
            ask, method = partial(_judge, judging, grading), judging.described.method
            paid = Paid(
                Verdicts, ask, {"files": files}, judge_choices, method, bool(judging.options.voters)
            )
            cells.append(Cell(key, partial(_rows, study, grading), labels, paid))
    return cells


def _rubric(study: Study, grading: Grading) -> Rubric:
    rubric = read_graded(grading.labels, ())[0]
    return code_only(rubric, str(grading.labels)) if study.spec.judge.code_only else rubric


def _case(study: Study, grading: Grading) -> tuple[Rubric, Repository, Paper | None]:
    assert grading.submission
    source = study.sources.get(grading.paper)
    return (
        _rubric(study, grading),
        read_repository(grading.submission),
        read_source(source) if source else None,
    )


def _read(study: Study, grading: Grading) -> Result:
    _, repository, paper = _case(study, grading)
    files = [path for path in (grading.labels, grading.submission) if path]
    text = reading_of(study.sources[grading.paper], paper) if paper else Reading("", "")
    read = digest(rubric_digest(read_graded(grading.labels, ())[0]), repository.digest, text.hash)
    return Result(
        [], Reading(read, digest(content_digest(*files), text.source), [*files, *text.files])
    )


async def _judge(judging: PaperJudging, grading: Grading, session: Session) -> Verdicts:
    case = _case(judging.study, grading)
    return Verdicts.of(case[0], await judging.judge(session).judge(*case))


def _rows(study: Study, grading: Grading, verdicts: Verdicts, _: PaidRecord) -> Result:
    rubric, labels = _rubric(study, grading), read_graded(grading.labels, ())[1]
    judged = verdicts.on(rubric)
    missing = unjudged([j for j in judged if labels.get(j.criterion_id) in ("pass", "fail")])
    return Result(label_rows(grading, rubric, labels, judged), None, missing, verdicts.all_failed)


def _forecast(study: Study, _: str, session: Session) -> Iterator[Forecast]:
    pending = {cell.key for cell in study.pending(JUDGE_EVAL, WHOLE_EXPERIMENT) if cell.paid}
    for key, grading in _gradings(study).items():
        if key in pending:
            judge = PaperJudging(study, JUDGE_EVAL.name, grading.paper).judge(session)
            calls = judge.planned_calls(*_case(study, grading))
            yield from forecast_judging(calls, study.spec, session, set())


JUDGE_EVAL = Stage(
    "judge_eval",
    "The judge's verdicts beside labelled ones. `results` turns them into accuracy, F1 and kappa.",
    _plan,
    per_paper=False,
    applies=lambda spec: spec.judge_eval is not None,
    options=judge_choices,
    models=judge_models,
    forecast=_forecast,
)
