"""What the Dagster UI shows of a materialization. Tables and text only: never Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any

import dagster as dg

from rubric_assets.llm.ledger import usage
from rubric_assets.study.execution import Outcome
from rubric_assets.study.stage import Stage
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables import TABLES, Row
from rubric_assets.warehouse.tables.written import CriterionRow

_ROWS_SHOWN = 200
_RUBRICS_SHOWN = 12

# For each table that a stage stores, the columns worth a look.
_SHOWN = {
    "papers": ("title", "format", "topic", "n_words"),
    "sections": ("heading",),
    "candidates": ("candidate", "system", "n_files", "n_skipped"),
    "skipped_files": ("candidate", "path", "reason"),
    "examples": ("paper", "checklist"),
    "skills": ("paper", "model", "text"),
    "rubrics": ("rubric_id", "n_criteria", "by_passages", "excluded_reason"),
    "lint_findings": ("rubric_id", "kind", "message"),
    "scores": ("rubric_id", "candidate", "score", "judged_share", "judge"),
    "variants": ("variant", "role", "kind", "description"),
    "trust_figures": ("rubric_id", "figure", "value", "low", "high", "judge"),
    "judge_labels": ("paper", "text", "label", "verdict"),
    "judge_metrics": ("judge", "source", "category", "metric", "value", "low", "high"),
    "metrics": ("rubric_id", "metric", "threshold", "value", "undefined_reason"),
    "summaries": ("setting", "model", "metric", "threshold", "mean", "low", "high", "n_papers"),
}


def stage_metadata(study: Study, stage: Stage, paper: str, outcome: Outcome) -> dict[str, Any]:
    cells = study.stored(stage, paper)
    metadata: dict[str, Any] = {
        "cells computed": outcome.computed,
        "cells reused": max(0, len(cells) - outcome.computed),
        "cells failed": len(outcome.failures),
    }
    call_ids: set[str] = set()
    for table, columns in _SHOWN.items():
        if rows := study.rows(stage, paper, TABLES[table]):
            metadata[f"{table}: count"] = len(rows)
            metadata[table] = _table(rows, columns)
            call_ids.update(call for row in rows for call in getattr(row, "call_ids", ()))
    with_criteria = [cell for cell in cells if CriterionRow.table in cell.tables]
    for cell in with_criteria[:_RUBRICS_SHOWN]:
        criteria = study.store.rows(cell, CriterionRow)
        metadata[cell.key] = _table(criteria, ("text", "importance", "category"))
    return metadata | (_usage(study, call_ids) if call_ids else {})


def _usage(study: Study, call_ids: Iterable[str]) -> dict[str, Any]:
    used = usage(study.project.responses, call_ids)
    return {
        name.replace("_", " "): "unknown" if value is None else value
        for name, value in vars(used).items()
    }


def _table(rows: Sequence[Row], columns: Sequence[str]) -> dg.TableMetadataValue:
    records = [
        dg.TableRecord({column: _shown(getattr(row, column)) for column in columns})
        for row in rows[:_ROWS_SHOWN]
    ]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(c) for c in columns]))


def _shown(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else str(value)
