"""The stage that measures each rubric against its paper's reference."""

from collections import defaultdict
from functools import cache, partial

from rubric_assets.embedding import open_embedder
from rubric_assets.files import digest
from rubric_assets.metrics.rows import extrinsic_rows, intrinsic_rows
from rubric_assets.study.cell import Cell
from rubric_assets.study.judgments import JUDGMENTS
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.rubrics import RUBRICS, all_rubrics
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Stage, Study
from rubric_assets.study.trust import TRUST
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.written import RubricRow

_SCORING_STAGES = (JUDGMENTS, TRUST)


def _plan(study: Study, paper: str) -> list[Cell]:
    rubrics = all_rubrics(study, paper)
    reference = next((rubric for rubric in rubrics if rubric.row.origin == "reference"), None)
    if reference is None:
        return []
    others = [rubric for rubric in rubrics if rubric is not reference]
    judged = (rubric.row for rubric in others if study.spec.judge.takes(rubric.row.setting))
    subjects = [*judged, *study.rows(JUDGMENTS, paper, RubricRow)]
    return [
        *_intrinsic_cells(study, others, reference),
        *_extrinsic_cells(study, subjects, reference.row),
    ]


def _intrinsic_cells(
    study: Study, rubrics: list[StoredRubric], reference: StoredRubric
) -> list[Cell]:
    options, load_reference = study.spec.metrics, cache(reference.load)

    def rows(rubric: StoredRubric) -> list[Row]:
        embedder = open_embedder(options.embedding)
        return intrinsic_rows(rubric.row, rubric.load(), load_reference(), embedder, options)

    inputs = {"reference": reference.row.content_hash, "options": options.model_dump(mode="json")}
    return [
        Cell(
            f"{rubric.row.rubric_id}, intrinsic",
            partial(rows, rubric),
            {"rubric": rubric.cell.content, **inputs},
        )
        for rubric in rubrics
    ]


def _extrinsic_cells(study: Study, subjects: list[RubricRow], reference: RubricRow) -> list[Cell]:
    scores = defaultdict(list)
    for stage in _SCORING_STAGES:
        for row in study.rows(stage, reference.paper, ScoreRow):
            scores[row.rubric_id].append(row)
    cells = []
    for subject in subjects:
        sides = scores[subject.rubric_id], scores[reference.rubric_id]
        inputs = {
            "rubric": digest(vars(subject)),
            "scores": digest(
                [
                    [(r.candidate, r.synthetic, r.score, r.judged_share) for r in side]
                    for side in sides
                ]
            ),
            "min_judged": study.spec.metrics.min_judged,
        }
        if any(sides):
            rows = partial(extrinsic_rows, subject, *sides, study.spec.metrics.min_judged)
            cells.append(Cell(f"{subject.rubric_id}, extrinsic", rows, inputs))
    return cells


METRICS = Stage(
    "metrics",
    "Each rubric against the reference: by its words, by its meaning, and by the scores it gives.",
    _plan,
    needs=(RUBRICS, REFERENCES, *_SCORING_STAGES),
    options=lambda spec: spec.metrics.model_dump(mode="json"),
)
