"""The stage that lints every rubric against its paper."""

from functools import cache, partial

from rubric_assets.embedding import open_embedder
from rubric_assets.study.cell import Cell
from rubric_assets.study.papers import PARSED_PAPERS, load_paper, paper_cell
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.rubrics import RUBRICS, all_rubrics
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.trust.lint import lint_rows
from rubric_assets.warehouse.tables import Row


def _plan(study: Study, paper: str) -> list[Cell]:
    parsed = cache(partial(load_paper, study, paper))

    def rows(rubric: StoredRubric) -> list[Row]:
        return lint_rows(parsed(), rubric.row.rubric_id, rubric.load(), open_embedder())

    inputs = {"paper": paper_cell(study, paper).content}
    return [
        Cell(
            rubric.row.rubric_id,
            partial(rows, rubric),
            {**inputs, "rubric": rubric.row.content_hash},
        )
        for rubric in all_rubrics(study, paper)
    ]


LINT = Stage(
    "lint",
    "Faults of each rubric that show without a judge, and the passage behind each criterion.",
    _plan,
    needs=(PARSED_PAPERS, REFERENCES, RUBRICS),
)
