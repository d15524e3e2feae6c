"""The stage that runs the spec's judge on submissions which people have graded."""

from collections.abc import Iterator
from functools import partial

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evaluation import Grading, find_gradings, label_rows
from rubric_assets.llm.session import Session
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_graded
from rubric_assets.study.forecast import Forecast, forecast_judging
from rubric_assets.study.judging_desk import (
    as_judged,
    judge_models,
    judge_version,
    open_judge,
    unjudged,
)
from rubric_assets.study.papers import read_source, source_signature
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Cell, Result, Stage
from rubric_assets.study.study import Study


def _gradings(study: Study) -> dict[str, Grading]:
    found = find_gradings(study.spec.judge_eval) if study.spec.judge_eval else []
    return {f"{grading.paper}/{grading.name}": grading for grading in found}


def _plan(study: Study, _: str) -> list[Cell]:
    return [
        Cell(
            key,
            {
                "labels": study.signature(grading.labels),
                "submission": grading.submission and study.signature(grading.submission),
                "paper": grading.paper in study.sources and source_signature(study, grading.paper),
                "judge": judge_version(study),
            },
            partial(_judge, study, grading),
        )
        for key, grading in _gradings(study).items()
    ]


def _case(study: Study, grading: Grading) -> tuple[Rubric, Repository, Paper | None] | None:
    if grading.submission is None:
        return None
    source = study.sources.get(grading.paper)
    rubric = as_judged(study, read_graded(grading.labels)[0])
    return rubric, read_repository(grading.submission), read_source(source) if source else None


async def _judge(study: Study, grading: Grading, session: Session) -> Result:
    if not (case := _case(study, grading)):
        return Result([], "left out, as its submission was not found")
    judged = await open_judge(study, session, JUDGE_EVAL.name, grading.paper).judge(*case)
    rows = label_rows(grading, case[0], read_graded(grading.labels)[1], judged)
    return Result(rows, unjudged(judged), failed=all(j.verdict == "error" for j in judged))


def _forecast(study: Study, _: str, session: Session) -> Iterator[Forecast]:
    pending = {cell.key for cell in study.pending(JUDGE_EVAL, WHOLE_EXPERIMENT).values()}
    for key, grading in _gradings(study).items():
        if key in pending and (case := _case(study, grading)):
            calls = open_judge(study, session).planned_calls(*case)
            yield from forecast_judging(calls, study.spec, session, set())


JUDGE_EVAL = Stage(
    "judge_eval",
    "The judge's verdicts beside labelled ones. `results` turns them into accuracy, F1 and kappa.",
    _plan,
    per_paper=False,
    applies=lambda spec: spec.judge_eval is not None,
    version=judge_version,
    models=judge_models,
    forecast=_forecast,
)
