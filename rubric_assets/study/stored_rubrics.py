"""A rubric into the rows of a cell, and back out of them."""

from dataclasses import dataclass, replace
from typing import Any

from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.rubric_rows import (
    criterion_rows,
    note_rows,
    notes_from_rows,
    rubric_from_rows,
)
from rubric_assets.warehouse.store import ResultStore, StoredCell
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.written import CriterionRow, RubricNoteRow, RubricRow


@dataclass(frozen=True)
class StoredRubric:
    row: RubricRow
    cell: StoredCell
    store: ResultStore

    @classmethod
    def of(cls, store: ResultStore, cell: StoredCell) -> "StoredRubric":
        (row,) = store.rows(cell, RubricRow)
        return cls(row, cell, store)

    def load(self) -> Rubric:
        rubric = rubric_from_rows(self.store.rows(self.cell, CriterionRow), self.row.scale)
        return replace(rubric, notes=notes_from_rows(self.store.rows(self.cell, RubricNoteRow)))


def stored_rubrics(study: Study, stage: Stage, paper: str) -> list[StoredRubric]:
    return [StoredRubric.of(study.store, cell) for cell in study.stored(stage, paper)]


def rubric_rows(rubric: Rubric, **labels: Any) -> list[Row]:
    """`labels` are the fields of `RubricRow` that the rubric itself does not give."""
    own = {
        "scale": rubric.scale,
        "n_criteria": len(rubric.criteria),
        "content_hash": rubric_digest(rubric),
    }
    header = RubricRow(**{"call_ids": [], **labels, **own})
    place = header.paper, header.rubric_id, rubric
    return [header, *criterion_rows(*place), *note_rows(*place)]
