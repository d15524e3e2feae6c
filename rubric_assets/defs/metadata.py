"""What the Dagster UI shows of a materialization. Tables and text only: never Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any

import dagster as dg

from rubric_assets.llm.ledger import usage
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import Attempt
from rubric_assets.warehouse.tables import TABLES, Row
from rubric_assets.warehouse.tables.written import CriterionRow

_ROWS_SHOWN = 500
_RUBRICS_SHOWN = 12

# For each table that a stage stores, the columns worth a look.
_SHOWN = {
    "papers": ("title", "format", "topic", "n_words", "unread"),
    "sections": ("heading",),
    "candidates": ("candidate", "system", "n_files", "n_skipped"),
    "skipped_files": ("candidate", "path", "reason"),
    "examples": ("paper", "checklist"),
    "skills": ("paper", "model", "text"),
    "rubrics": ("rubric_id", "n_criteria", "by_passages", "excluded_reason"),
    "lint_findings": ("rubric_id", "kind", "message"),
    "scores": ("rubric_id", "candidate", "score", "judged_share", "judge"),
    "judgments": ("rubric_id", "candidate", "criterion_id", "verdict", "finding", "reasoning"),
    "judge_scores": ("judge_name", "rubric_id", "candidate", "score", "judged_share"),
    "judge_agreement": ("judge_a", "judge_b", "agreement", "kappa", "ranking_tau"),
    "coverage": ("rubric_id", "side", "criterion_id", "noticed", "reasoning"),
    "notices": ("kind", "message"),
    "variants": ("variant", "role", "kind", "description"),
    "trust_figures": ("rubric_id", "figure", "value", "low", "high", "judge"),
    "judge_labels": ("paper", "text", "label", "verdict"),
    "judge_metrics": ("judge", "source", "category", "metric", "value", "low", "high"),
    "metrics": ("rubric_id", "metric", "threshold", "value", "undefined_reason"),
    "summaries": ("setting", "model", "metric", "threshold", "mean", "low", "high", "n_papers"),
}


def stage_metadata(study: Study, stage: Stage, paper: str, attempt: Attempt) -> dict[str, Any]:
    cells = study.stored(stage, paper)
    waiting = sum(failure.waiting for failure in attempt.failures)
    metadata: dict[str, Any] = {
        "cells computed": attempt.computed,
        "cells reused": max(0, len(cells) - attempt.computed),
        "cells failed": len(attempt.failures) - waiting,
    }
    metadata |= {"cells waiting for replies": waiting} if waiting else {}
    if outdated := sum(cell.outdated for cell in cells):
        metadata["cells made by an earlier method"] = outdated
    call_ids: set[str] = set()
    for table, columns in _SHOWN.items():
        if rows := study.rows(stage, paper, TABLES[table]):
            metadata[f"{table}: count"] = len(rows)
            # Figures without a threshold, the correlations among them, come first.
            rows.sort(key=lambda row: getattr(row, "threshold", None) is not None)
            metadata |= _table(table, rows, columns)
            call_ids.update(call for row in rows for call in getattr(row, "call_ids", ()))
    with_criteria = [cell for cell in cells if CriterionRow.table in cell.tables]
    for cell in with_criteria[:_RUBRICS_SHOWN]:
        criteria = study.store.rows(cell, CriterionRow)
        metadata |= _table(cell.key, criteria, ("text", "importance", "category"))
    if len(with_criteria) > _RUBRICS_SHOWN:
        metadata["further rubrics, in SQL"] = len(with_criteria) - _RUBRICS_SHOWN
    return metadata | (_usage(study, call_ids) if call_ids else {})


def _usage(study: Study, call_ids: Iterable[str]) -> dict[str, Any]:
    used = usage(study.project.responses, call_ids)
    return {
        name.replace("_", " "): "unknown" if value is None else value
        for name, value in vars(used).items()
    }


def _table(name: str, rows: Sequence[Row], columns: Sequence[str]) -> dict[str, Any]:
    if len(rows) > _ROWS_SHOWN:
        name = f"{name}: the first {_ROWS_SHOWN:,} of {len(rows):,}; SQL has all"
    records = [
        dg.TableRecord({column: _shown(getattr(row, column)) for column in columns})
        for row in rows[:_ROWS_SHOWN]
    ]
    return {
        name: dg.MetadataValue.table(records, dg.TableSchema(list(map(dg.TableColumn, columns))))
    }


def _shown(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if isinstance(value, float) else str(value)
