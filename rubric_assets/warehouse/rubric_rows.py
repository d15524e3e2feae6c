"""A rubric as rows of the `criteria` table, and back."""

import json
from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from typing import cast

from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.identity import ancestors_json
from rubric_assets.rubric.model import Branch, Criterion, Evidence, Note, Rubric, Scale
from rubric_assets.rubric.scoring import importances, shares
from rubric_assets.warehouse.tables.written import CriterionRow, RubricNoteRow


def criterion_rows(paper: str, rubric_id: str, rubric: Rubric) -> list[CriterionRow]:
    share, importance = shares(rubric), importances(rubric)
    return [
        CriterionRow(
            paper=paper,
            rubric_id=rubric_id,
            criterion_id=criterion.id,
            position=position,
            text=criterion.text,
            importance=importance[criterion.id],
            weight=float(criterion.weight),
            share=share[criterion.id],
            category=str(criterion.category),
            category_inferred=criterion.category_inferred,
            ancestors=ancestors_json(criterion.ancestors),
            tags=list(criterion.tags),
            quote=criterion.quote or None,
            place=criterion.place or None,
            category_evidence=criterion.evidence,
        )
        for position, criterion in enumerate(with_categories(rubric).criteria)
    ]


def note_rows(paper: str, rubric_id: str, rubric: Rubric) -> list[RubricNoteRow]:
    rows = []
    for position, note in enumerate(rubric.notes):
        given = {name: value for name, value in vars(note).items() if value}
        rows.append(RubricNoteRow(paper=paper, rubric_id=rubric_id, position=position, **given))
    return rows


def notes_from_rows(rows: Iterable[RubricNoteRow]) -> tuple[Note, ...]:
    return tuple(
        Note(**{field.name: value for field in fields(Note) if (value := vars(row)[field.name])})
        for row in sorted(rows, key=lambda row: row.position)
    )


def rubric_from_rows(rows: Iterable[CriterionRow], scale: str | None) -> Rubric:
    criteria = tuple(
        Criterion(
            id=row.criterion_id,
            text=row.text,
            weight=row.weight,
            category=row.category,
            category_inferred=row.category_inferred,
            ancestors=_ancestors(row.ancestors),
            tags=tuple(row.tags),
            quote=row.quote or "",
            place=row.place or "",
            evidence=cast(Evidence | None, row.category_evidence),
        )
        for row in sorted(rows, key=lambda row: row.position)
    )
    return Rubric(criteria, cast(Scale, scale or "importance"))


@lru_cache(maxsize=64)  # neighbouring leaves then share one copy
def _ancestors(text: str) -> tuple[Branch, ...]:
    return tuple(Branch(**branch) for branch in json.loads(text))
