"""The judge's figures beside an always-pass baseline and the published ones."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import get_args

from rubric_assets.judging.evaluation.agreement import agreement
from rubric_assets.judging.evaluation.published import PUBLISHED
from rubric_assets.rubric.model import Category
from rubric_assets.warehouse.tables.evaluated import JudgeLabelRow, JudgeMetricRow

_OVERALL = "Overall"
_CATEGORIES = (_OVERALL, *get_args(Category))


def metric_rows(judge: str, labelled: Sequence[JudgeLabelRow]) -> list[JudgeMetricRow]:
    """Each source of labels is rated apart. As in PaperBench, errors are left out and counted."""
    rows: list[JudgeMetricRow] = []
    for labels in sorted({row.labels for row in labelled}):
        for category in _CATEGORIES:
            chosen = [
                row
                for row in labelled
                if row.labels == labels and category in (_OVERALL, row.category)
            ]
            if chosen:
                passes = [replace(row, verdict="pass", call_ids=[]) for row in chosen]
                rows += _figures(judge, "measured", category, chosen)
                rows += _figures("always pass", "baseline", category, passes)
    return [*rows, *_published()] if rows else []


def _figures(
    judge: str, source: str, category: str, labelled: Sequence[JudgeLabelRow]
) -> Iterator[JudgeMetricRow]:
    pairs = [(r.label == "pass", r.verdict == "pass") for r in labelled if r.verdict != "error"]
    for metric, figure in agreement(pairs).items():
        yield JudgeMetricRow(
            labels=labelled[0].labels,
            judge=judge,
            source=source,
            category=category,
            metric=metric,
            n=len(pairs),
            n_errors=len(labelled) - len(pairs),
            call_ids=sorted({call for row in labelled for call in row.call_ids}),
            **asdict(figure),
        )


def _published() -> Iterator[JudgeMetricRow]:
    for published in PUBLISHED:
        for metric, values in (("accuracy", published.accuracy), ("f1", published.f1)):
            for category, value in zip(_CATEGORIES, values, strict=True):
                yield JudgeMetricRow(
                    labels="JudgeEval",
                    judge=f"PaperBench's judge on {published.model}",
                    source="published",
                    category=category,
                    metric=metric,
                    value=value,
                    published_usd_per_paper=(
                        published.usd_per_paper if category == _OVERALL else None
                    ),
                    call_ids=[],
                )
