"""A rubric into the rows of a cell, and back out of them."""

from dataclasses import dataclass
from typing import Any

from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.study.stage import Stage
from rubric_assets.study.study import Study
from rubric_assets.warehouse.rubric_rows import criterion_rows, rubric_from_rows
from rubric_assets.warehouse.store import ResultStore, StoredCell
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.written import CriterionRow, RubricRow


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
        return rubric_from_rows(self.store.rows(self.cell, CriterionRow), self.row.scale)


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
    return [header, *criterion_rows(header.paper, header.rubric_id, rubric)]
