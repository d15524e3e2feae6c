"""The stage in which further judges judge the same rubrics and candidates."""

from collections.abc import Iterator
from functools import partial

from rubric_assets.llm.session import Session
from rubric_assets.spec.model import Spec
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.cell import Cell, Result
from rubric_assets.study.forecast import Forecast
from rubric_assets.study.judging import PaperJudging, as_judged, judge_choices, unjudged
from rubric_assets.study.judgments import JUDGMENTS, forecast_verdicts, judged_rubrics
from rubric_assets.study.paid_work import Verdicts
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import PaidRecord
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judges import JudgeScoreRow, JudgeVerdictRow


def _judgings(study: Study, paper: str) -> list[PaperJudging]:
    return [PaperJudging(study, JUDGES.name, paper, name) for name in study.spec.judges]


def _plan(study: Study, paper: str) -> list[Cell]:
    cells = []
    for judging in _judgings(study, paper):
        rubrics = judged_rubrics(study, paper, judging.options)
        for candidate in study.rows(CANDIDATES, paper, CandidateRow):
            for stored in rubrics:
                key, paid = judging.verdicts(stored, candidate)
                inputs = {"criteria": stored.row.content_hash, "errors": judging.options.errors}
                cells.append(Cell(key, partial(_rows, judging, stored, candidate), inputs, paid))
    return cells


def _rows(
    judging: PaperJudging,
    stored: StoredRubric,
    candidate: CandidateRow,
    verdicts: Verdicts,
    record: PaidRecord,
) -> Result:
    rubric, rubric_id = as_judged(judging.options, stored), stored.row.rubric_id
    judged = verdicts.on(rubric)
    score = judging.score_row(rubric_id, rubric, candidate.candidate, judged, record.method)
    rows = [
        JudgeVerdictRow(
            judge_name=judging.name,
            paper=candidate.paper,
            rubric_id=rubric_id,
            candidate=candidate.candidate,
            criterion_id=judgment.criterion_id,
            verdict=judgment.verdict,
            finding=judgment.finding,
            reasoning=judgment.reasoning,
            call_ids=list(judgment.call_ids),
        )
        for judgment in judged
    ]
    own_score = JudgeScoreRow.of(judging.name, score)
    return Result([*rows, own_score], None, unjudged(judged), verdicts.all_failed)


def _forecast(study: Study, paper: str, session: Session) -> Iterator[Forecast]:
    for judging in _judgings(study, paper):
        yield from forecast_verdicts(judging, JUDGES, session)


def _models(spec: Spec) -> list[str]:
    return [name for options in spec.judges.values() for name in options.model_names]


JUDGES = Stage(
    "judges",
    "The verdicts and scores of each further judge. `results` compares the judges.",
    _plan,
    needs=(JUDGMENTS,),
    applies=lambda spec: bool(spec.judges and spec.candidates),
    options=lambda spec: {
        name: [judge_choices(spec, name), judge.reference, judge.only]
        for name, judge in spec.judges.items()
    },
    models=_models,
    forecast=_forecast,
)
