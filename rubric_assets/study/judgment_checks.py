"""What stored judgments and scores must satisfy, and what is worth a warning."""

from rubric_assets.study.checks import Record
from rubric_assets.study.judging import as_judged
from rubric_assets.study.rubrics import all_rubrics
from rubric_assets.study.study import Check, Stage, Study
from rubric_assets.warehouse.tables.judged import JudgmentRow, ScoreRow


def _verdicts(study: Study, stage: Stage, paper: str) -> list[Record]:
    """One for each criterion that a score rests on, whether or not a judgment is stored."""
    verdicts = {
        (row.rubric_id, row.candidate, row.criterion_id): row.verdict
        for row in study.rows(stage, paper, JudgmentRow)
    }
    scores = study.rows(stage, paper, ScoreRow)
    records = []
    for stored in all_rubrics(study, paper):
        rubric_id = stored.row.rubric_id
        candidates = [score.candidate for score in scores if score.rubric_id == rubric_id]
        for criterion in as_judged(study.spec.judge, stored).criteria if candidates else ():
            records += [
                {
                    "where": f"{rubric_id} on {candidate}, criterion {criterion.id}",
                    "verdict": verdicts.get((rubric_id, candidate, criterion.id), "missing"),
                }
                for candidate in candidates
            ]
    return records


def _scores(study: Study, stage: Stage, paper: str) -> list[Record]:
    return [
        {"where": f"{row.rubric_id} on {row.candidate}", **vars(row)}
        for row in study.rows(stage, paper, ScoreRow)
    ]


JUDGMENT_CHECKS = (
    Check(
        "every_criterion_judged",
        "Every criterion has a judgment on every scored candidate: pass, fail or error.",
        _verdicts,
        [
            (
                "ExpectColumnValuesToBeInSet",
                {"column": "verdict", "value_set": ["pass", "fail", "error"]},
            )
        ],
    ),
    Check(
        "scores_from_0_to_1",
        "Every score, and its judged share, lies from 0 to 1.",
        _scores,
        [
            ("ExpectColumnValuesToBeBetween", {"column": column, "min_value": 0, "max_value": 1})
            for column in ("score", "judged_share")
        ],
    ),
    Check(
        "no_judge_errors",
        "The judge gave a verdict on every criterion. A rerun asks again for those it did not.",
        _verdicts,
        [("ExpectColumnValuesToNotBeInSet", {"column": "verdict", "value_set": ["error"]})],
        blocking=False,
    ),
)
