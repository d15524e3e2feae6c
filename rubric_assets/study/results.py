"""The last stage: statistics over all papers, and the published database."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from rubric_assets.files import code_digest, digest
from rubric_assets.judging.evaluation import metric_rows
from rubric_assets.llm.ledger import ledger_tables
from rubric_assets.metrics.rows import summary_rows
from rubric_assets.metrics.systems import system_rows
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.guidance import EXAMPLES, SKILL
from rubric_assets.study.judge_eval import JUDGE_EVAL
from rubric_assets.study.judging_desk import judge_label
from rubric_assets.study.judgments import JUDGMENTS
from rubric_assets.study.lint import LINT
from rubric_assets.study.metrics import METRICS
from rubric_assets.study.papers import PARSED_PAPERS
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.rubrics import RUBRICS
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Cell, Stage, without_model
from rubric_assets.study.study import Study, address_of
from rubric_assets.study.trust import TRUST, VARIANTS
from rubric_assets.warehouse.publish import is_current, publish
from rubric_assets.warehouse.store import Manifest, RowType
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.evaluated import JudgeLabelRow
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.measured import MetricRow
from rubric_assets.warehouse.tables.provenance import ExperimentRow, FailureRow
from rubric_assets.warehouse.tables.written import RubricRow

NOT_RUN = "it has not run on the present inputs, so the results lack it"
_SUMMARIZED = (REFERENCES, CANDIDATES, RUBRICS, JUDGMENTS, TRUST, METRICS, JUDGE_EVAL)


def _plan(study: Study, _: str) -> list[Cell]:
    experiment = ExperimentRow(
        description=study.spec.description,
        spec_hash=study.spec_file.digest,
        spec=study.spec_file.text,
        judge=judge_label(study),
        weak_judge=not study.spec.judge.voters,
        embedding=study.spec.metrics.embedding,
        threshold=study.spec.metrics.headline_threshold,
        spec_version=study.spec.version,
        code_only=study.spec.judge.code_only,
        errors=study.spec.judge.errors,
        min_judged=study.spec.metrics.min_judged,
        missing_submission=study.spec.metrics.missing_submission,
    )
    inputs = {
        "cells": digest([cell.content for stage in _SUMMARIZED for cell in study.current(stage)]),
        "options": study.spec.metrics.model_dump(mode="json"),
        "judge": experiment.judge,
        "code": code_digest("measures", "metrics", "judging/evaluation"),
    }
    return [
        Cell("experiment", {"row": digest(vars(experiment))}, without_model(lambda: [experiment])),
        Cell("statistics", inputs, without_model(partial(_statistics, study))),
    ]


def _statistics(study: Study) -> list[Row]:
    def every(row_type: type[RowType]) -> list[RowType]:
        cells = (cell for stage in _SUMMARIZED for cell in study.current(stage))
        return [row for cell in cells for row in study.store.rows(cell, row_type)]

    rows = summary_rows(every(RubricRow), every(MetricRow), every(ScoreRow), study.spec.metrics)
    rows += system_rows(every(RubricRow), every(CandidateRow), every(ScoreRow), study.spec.metrics)
    labelled = every(JudgeLabelRow)
    return [*rows, *(metric_rows(judge_label(study), labelled) if labelled else ())]


RESULTS = Stage(
    "results",
    "Means, intervals and tests over all papers, published with all else as results.duckdb.",
    _plan,
    needs=(LINT, METRICS, JUDGE_EVAL),
    per_paper=False,
    version=lambda study: study.spec_file.digest,
)
PHASES = (
    (PARSED_PAPERS, REFERENCES, CANDIDATES),
    (EXAMPLES, SKILL),
    (RUBRICS,),
    (JUDGMENTS,),
    (VARIANTS,),
    (TRUST,),
    (JUDGE_EVAL,),
    (LINT, METRICS),
)
"""`rubrics run` ends a phase for all papers before the next, so bad input shows before any call."""


def stages_of(study: Study) -> list[Stage]:
    return [stage for stage in (*chain(*PHASES), RESULTS) if stage.applies(study.spec)]


def publish_study(study: Study, warn: Callable[[str], None]) -> None:
    """Make what the spec calls for now the current results, and all else history."""
    with study.store.lock(address_of(RESULTS, WHOLE_EXPERIMENT)):
        study.store.save_manifest(current_manifest(study))
    publish(study.project, ledger_tables, warn)


def is_published(study: Study) -> bool:
    return (
        study.is_done(RESULTS, WHOLE_EXPERIMENT)
        and study.store.manifest() == current_manifest(study)
        and is_current(study.project, ledger_tables)
    )


def current_manifest(study: Study) -> Manifest:
    stages = stages_of(study)
    attempts = [
        study.attempt(stage, paper) for stage in stages for paper in study.partitions(stage)
    ]
    failures = [failure for attempt in attempts if attempt for failure in attempt.failures]
    explained = {failure.paper for failure in failures}
    waiting = (_first_not_run(study, paper) for paper in study.papers if paper not in explained)
    return Manifest(
        spec_path=str(study.spec_file.path),
        cells=[cell for stage in stages for cell in study.current(stage)],
        failures=[*failures, *filter(None, waiting)],
        checks=[check for attempt in attempts if attempt for check in attempt.checks],
    )


def _first_not_run(study: Study, paper: str) -> FailureRow | None:
    """One paper's run publishes all, and the means must not lose the others silently."""
    for stage in stages_of(study):
        if stage.per_paper and not study.attempt(stage, paper) and study.pending(stage, paper):
            return FailureRow(paper=paper, asset=stage.name, key=paper, message=NOT_RUN)
    return None
