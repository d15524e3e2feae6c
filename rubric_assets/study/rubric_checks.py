"""What every stored rubric must satisfy, and what is worth a warning."""

from collections.abc import Callable
from typing import get_args

from rubric_assets.rubric.categories import EVIDENCE_OF
from rubric_assets.rubric.model import Evidence
from rubric_assets.rubric.validation import CriterionError
from rubric_assets.study.checks import Record
from rubric_assets.study.study import Check, Stage, Study
from rubric_assets.trust.lint import MOST_AT_THE_TOP
from rubric_assets.warehouse.tables.written import CriterionRow, RubricRow

_FEWEST_TO_PILE = 5


def _criteria(study: Study, stage: Stage, paper: str) -> list[Record]:
    scales = {row.rubric_id: row.scale for row in study.rows(stage, paper, RubricRow)}
    return [
        {
            "where": f"{row.rubric_id}, criterion {row.criterion_id}",
            "id": f"{row.criterion_id} in {row.rubric_id}",
            "rubric_id": row.rubric_id,
            "scale": scales[row.rubric_id],
            "text": row.text,
            "wording": f"{' '.join(row.text.lower().split())} {row.ancestors} {row.rubric_id}",
            "evidence": row.category_evidence or EVIDENCE_OF.get(row.category, row.category),
            "share": row.share,
            # Only a 1-5 checklist states its importance; on other scales it is derived.
            "importance": row.weight if scales[row.rubric_id] == "importance" else row.importance,
        }
        for row in study.rows(stage, paper, CriterionRow)
    ]


def _rubrics(study: Study, stage: Stage, paper: str) -> list[Record]:
    records = []
    for cell in study.stored(stage, paper):
        (row,) = study.store.rows(cell, RubricRow)
        criteria = study.store.rows(cell, CriterionRow)
        can_pile = row.scale == "importance" and len(criteria) >= _FEWEST_TO_PILE
        at_top = sum(c.importance >= 4 for c in criteria) / len(criteria) if can_pile else 0
        records.append({"where": row.rubric_id, "share_at_4_or_5": round(at_top, 2)})
    return records


def _refused_for(fault: str) -> Callable[[Exception], bool]:
    def refuses(error: Exception) -> bool:
        if isinstance(error, CriterionError):
            return fault in error.faults
        return fault == "schema"

    return refuses


RUBRIC_CHECKS = (
    Check(
        "rubric_schema",
        "Every criterion has its own id, a known category and a share of the score.",
        _criteria,
        [
            ("ExpectColumnValuesToBeUnique", {"column": "id"}),
            ("ExpectColumnValuesToNotBeNull", {"column": "share"}),
            (
                "ExpectColumnValuesToBeInSet",
                {"column": "evidence", "value_set": get_args(Evidence)},
            ),
        ],
        refuses=_refused_for("schema"),
    ),
    Check(
        "importance_from_1_to_5",
        "Importance is a whole number from 1 to 5.",
        _criteria,
        [
            ("ExpectColumnValuesToNotBeNull", {"column": "importance"}),
            ("ExpectColumnValuesToBeInSet", {"column": "importance", "value_set": [1, 2, 3, 4, 5]}),
        ],
        refuses=_refused_for("importance"),
    ),
    Check(
        "no_empty_criteria",
        "Every criterion has text.",
        _criteria,
        [
            ("ExpectColumnValuesToNotBeNull", {"column": "text"}),
            ("ExpectColumnValuesToMatchRegex", {"column": "text", "regex": r"\S"}),
        ],
        refuses=_refused_for("empty"),
    ),
    Check(
        "no_repeated_criteria",
        "No criterion stands twice under the same parents.",
        _criteria,
        [("ExpectColumnValuesToBeUnique", {"column": "wording"})],
        blocking=False,
    ),
    Check(
        "importance_is_spread",
        f"At most {MOST_AT_THE_TOP:.0%} of a checklist's criteria have importance 4 or 5.",
        _rubrics,
        [
            (
                "ExpectColumnValuesToBeBetween",
                {"column": "share_at_4_or_5", "max_value": MOST_AT_THE_TOP},
            )
        ],
        blocking=False,
    ),
)
