"""The last stage, with statistics over all papers; and the order of those before it."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from rubric_assets.corpus.discovery import unmatched_candidates
from rubric_assets.embedding import open_embedder
from rubric_assets.files import digest
from rubric_assets.judging.evaluation import metric_rows
from rubric_assets.judging.evaluation.comparison import comparison_rows
from rubric_assets.metrics.rows import summary_rows
from rubric_assets.metrics.systems import system_rows
from rubric_assets.metrics.unrelated import MOST_PAPERS, unrelated_rows
from rubric_assets.study.cell import Cell
from rubric_assets.study.coverage import COVERAGE
from rubric_assets.study.execution import is_batched
from rubric_assets.study.judge_eval import JUDGE_EVAL
from rubric_assets.study.judges import JUDGES
from rubric_assets.study.judging import PaperJudging
from rubric_assets.study.lint import LINT
from rubric_assets.study.metrics import METRICS
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.stored_rubrics import stored_rubrics
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study
from rubric_assets.study.unapplied import unapplied
from rubric_assets.warehouse.store import RowType
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.evaluated import JudgeLabelRow
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import JudgmentRow, ScoreRow
from rubric_assets.warehouse.tables.judges import HEADLINE_JUDGE, JudgeScoreRow, JudgeVerdictRow
from rubric_assets.warehouse.tables.measured import MetricRow
from rubric_assets.warehouse.tables.provenance import ExperimentRow, NoticeRow
from rubric_assets.warehouse.tables.written import CategoryRow, RubricRow


def _plan(study: Study, _: str) -> list[Cell]:
    experiment = ExperimentRow(
        description=study.spec.description,
        spec_hash=study.spec_file.digest,
        spec=study.spec_file.text,
        judge=PaperJudging(study, RESULTS.name, WHOLE_EXPERIMENT).described.label,
        weak_judge=not study.spec.judge.voters,
        embedding=study.spec.metrics.embedding,
        threshold=study.spec.metrics.headline_threshold,
        spec_version=study.spec.version,
        code_only=study.spec.judge.code_only,
        errors=study.spec.judge.errors,
        min_judged=study.spec.metrics.min_judged,
        missing_submission=study.spec.metrics.missing_submission,
    )
    left_out = [NoticeRow(kind=kind, message=message) for kind, message in notices(study)]
    categories = [
        CategoryRow(category=c.name, category_evidence=c.evidence, description=c.description)
        for c in study.spec.own_categories
    ]
    inputs = {
        "cells": digest(
            [cell.content for stage in RESULTS.ancestors for cell in study.current(stage)]
        ),
        "options": study.spec.metrics.model_dump(mode="json"),
        "judges": [experiment.judge, *study.spec.judges],
    }
    return [
        Cell("experiment", lambda: [experiment, *categories], {"row": digest(vars(experiment))}),
        Cell("notices", lambda: left_out, {"rows": digest([vars(row) for row in left_out])}),
        Cell("statistics", partial(_statistics, study, experiment.judge), inputs),
    ]


def notices(study: Study) -> Iterator[tuple[str, str]]:
    yield from (("review", message) for message in unapplied(study))
    if candidates := study.spec.candidates:
        for path in unmatched_candidates(candidates.path, study.sources):
            yield (
                "candidates",
                f"{candidates.path.name}/{path.name} matches no paper, and is not judged",
            )
    for name in study.spec.all_judges if candidates or study.spec.judge_eval else ():
        if notice := PaperJudging(study, RESULTS.name, WHOLE_EXPERIMENT, name).described.notice:
            yield "judge", notice


def _statistics(study: Study, judge: str) -> list[Row]:
    def every(row_type: type[RowType]) -> list[RowType]:
        cells = (cell for stage in RESULTS.ancestors for cell in study.current(stage))
        return [row for cell in cells for row in study.store.rows(cell, row_type)]

    rubrics, metrics, scores = every(RubricRow), every(MetricRow), every(ScoreRow)
    options = study.spec.metrics
    families = {setting.name: setting.family for setting in study.spec.generate.settings}
    rows = summary_rows(rubrics, metrics, scores, options, families)
    judged = [row for row in rubrics if study.spec.judge.takes(row.setting)]
    rows += system_rows(judged, every(CandidateRow), scores, options)
    # Only papers whose criteria were compared, so that nothing is embedded for this alone.
    compared = {row.paper for row in metrics if row.threshold is not None}
    references = {
        paper: rubric.load()
        for paper in sorted(compared)[:MOST_PAPERS]
        for rubric in stored_rubrics(study, REFERENCES, paper)
        if rubric.row.origin == "reference"
    }
    rows += unrelated_rows(references, open_embedder(options.embedding), options.headline_threshold)
    if study.spec.judges:
        verdicts: dict[str, dict[tuple[str, str, str], str]] = {
            n: {} for n in study.spec.all_judges
        }
        for j in every(JudgmentRow):
            place = j.rubric_id, j.candidate, j.criterion_id
            verdicts[HEADLINE_JUDGE][place] = j.corrected_from or j.verdict
        for v in every(JudgeVerdictRow):
            verdicts[v.judge_name][v.rubric_id, v.candidate, v.criterion_id] = v.verdict
        rows += comparison_rows(rubrics, verdicts, every(JudgeScoreRow), options.min_judged)
    labelled = every(JudgeLabelRow)
    return [*rows, *(metric_rows(judge, labelled) if labelled else ())]


RESULTS = Stage(
    "results",
    "Means, intervals and tests over all papers, published with all else as results.duckdb.",
    _plan,
    needs=(METRICS, COVERAGE, LINT, JUDGES, JUDGE_EVAL),
    per_paper=False,
    options=lambda spec: spec.model_dump(mode="json"),
)


def stages_of(study: Study) -> list[Stage]:
    """A stage takes part by being needed, however indirectly, for the results."""
    ordered = sorted(RESULTS.ancestors, key=_place)
    return [stage for stage in (*ordered, RESULTS) if stage.applies(study.spec)]


def rounds_of(study: Study) -> list[list[Stage]]:
    """The stages before the results, as they share a Dagster run.

    A round ends for all papers before the next. So bad input shows before any call, no call
    waits for a metric, and the batches of all papers are handed over before one is awaited.
    """
    stages = stages_of(study)[:-1]

    def round_of(stage: Stage) -> tuple[object, int]:
        return _place(stage), sum(is_batched(study, s) for s in stages[: stages.index(stage) + 1])

    return [list(group) for _, group in groupby(stages, round_of)]


def _place(stage: Stage) -> tuple[int, bool]:
    leads_to_calls = any(s.forecast and stage in (s, *s.ancestors) for s in RESULTS.ancestors)
    return _depth(stage), not leads_to_calls


def _depth(stage: Stage) -> int:
    """How often the way to it passes between one paper and the whole experiment."""
    if not stage.needs:
        return 0 if stage.per_paper else 1
    return max(_depth(need) + (need.per_paper != stage.per_paper) for need in stage.needs)
