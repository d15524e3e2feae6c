from dataclasses import fields, replace

import duckdb
import pytest

from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import summary_rows
from rubric_assets.report import audit_tables, judges, study_tables
from rubric_assets.report.answer import find_answer
from rubric_assets.report.cautions import find_cautions
from rubric_assets.report.results import Results
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.tables.judges import JudgeRankingRow, JudgeScoreRow
from rubric_assets.warehouse.tables.mutated import TrustFigureRow
from rubric_assets.warehouse.tables.provenance import FailureRow, NoticeRow
from tests.metrics.rows import experiment_row, metric_row, rubric_row, score_row

LOW, HIGH = [n / 20 for n in range(8)], [0.5 + n / 20 for n in range(8)]
ORIGINS = {"extract": "floor", "tenth": "imported", "reference-reviewed": "reviewed"}
# For each case, each setting's value on each paper, and words that the answer must hold.
CASES = {
    "clear": (
        {"skill": HIGH, "direct": LOW, "extract": LOW},
        ["skill is the best setting", "leads the floor (extract) by 0.500: beyond noise"],
    ),
    "noisy": (
        {"skill": [0.9, 0.1] * 4, "direct": [0.2, 0.6] * 4},
        ["its lead is within noise", "showing it takes about"],
    ),
    "two papers": (
        {"skill": HIGH[:2], "direct": LOW[:2]},
        ["its lead is within noise", "corrected p = 0.500", "that takes 6 or more"],
    ),
    "tie": ({"skill": LOW, "direct": LOW}, ["No setting is best", "is level with"]),
    "floor wins": ({"direct": LOW, "extract": HIGH}, ["No setting beats the floor", "it trails"]),
    "easy papers": (
        {"skill": [0.1, 1, 1], "direct": [0.2, None, None]},
        ["within noise", "trails the runner-up (direct) by 0.100", "left out of the means: 2"],
    ),
    "undefined": ({"skill": LOW, "direct": [None]}, ["Not ranked", "value: direct."]),
    "no candidates": ({"direct": LOW}, ["Semantic F1", "compares wording only"]),
    "ingredient": ({"example": HIGH[:6], "direct": LOW[:6], "extract": LOW[:6]}, ["within noise"]),
    "import wins": (
        {"direct": LOW, "tenth": HIGH},
        ["No setting beats the imported checklist (tenth)"],
    ),
    "reviewed reference": (
        {"direct": LOW, "reference-reviewed": HIGH},
        ["direct is the only setting", "trails the reviewed reference"],
    ),
    "no reference": ({"direct": []}, ["8 rubrics for 8 papers", "No paper has a reference"]),
}


def case_rows(case):
    rubrics, metrics = [], []
    for setting, values in CASES[case][0].items():
        origin = ORIGINS.get(setting, "generated")
        own = [
            rubric_row(
                str(n), setting, model="none", origin=origin, uses_example=setting == "example"
            )
            for n in range(8)
        ]
        rubrics += own
        for rubric, value in zip(own, values, strict=False):
            if case == "no candidates":
                metrics.append(metric_row(rubric, value, "f1", threshold=0.7))
            else:
                metrics += [metric_row(rubric, value), metric_row(rubric, 0.0, "bias")]
    return [experiment_row(), *rubrics, *summary_rows(rubrics, metrics, [], MetricOptions())]


def reviewed_twice():
    rows = [experiment_row()]
    for version, value in ((2, 0.9), (3, 0.2)):
        key = {"paper": "p", "rubric_id": f"p/direct@v{version}"}
        figure = {"value": value, "low": 0, "high": value, "n": 3, "undefined_reason": None}
        rows += [
            replace(rubric_row("p", "direct-reviewed", origin="reviewed", version=version), **key),
            TrustFigureRow(**key, judge="grader", figure="rating", **figure),
        ]
    return rows


def two_judges():
    """They agree, but the second does not take the best setting."""
    rows = [experiment_row()]
    for name, settings in {"judge": "abc", "again": "bc"}.items():
        score = vars(score_row(rubric_row("p", "a"), "x", 1)) | {"judge_name": name}
        rows.append(JudgeScoreRow(**{f.name: score[f.name] for f in fields(JudgeScoreRow)}))
        figures = {"model": "none", "low": None, "high": None, "n_papers": 1}
        rows += [
            JudgeRankingRow(judge_name=name, setting=s, pearson=1 / rank, rank=rank, **figures)
            for rank, s in enumerate(settings, start=1)
        ]
    return rows


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    path = tmp_path_factory.mktemp("answers") / "db.duckdb"
    troubled = [
        experiment_row(),
        *(rubric_row(p, "direct", method=p) for p in "ab"),
        rubric_row("a", "skill", method="a"),
        FailureRow(paper="a", asset="rubrics", key="k", message="", waiting=True),
        NoticeRow(kind="review", message="Its criterion is gone."),
    ]
    cases = {case: case_rows(case) for case in CASES} | {"troubled": troubled}
    cases |= {"reviewed twice": reviewed_twice(), "two judges": two_judges()}
    build_database(path, [(case, row) for case, rows in cases.items() for row in rows])
    with duckdb.connect(path) as connection:
        yield connection


@pytest.mark.parametrize("case", CASES)
def test_the_answer_claims_no_more_than_the_data_shows(connection, case):
    results = Results(connection, case)
    answer = find_answer(results)
    text = " ".join([answer.headline, *answer.sentences, *find_cautions(results)])
    for words in CASES[case][1]:
        assert words in text
    assert ("is the best setting" in text) == (case == "clear")


def test_a_difference_that_two_tables_judge_differently_is_explained(connection):
    results = Results(connection, "ingredient")
    effects, comparisons = study_tables.effects(results), study_tables.comparisons(results)
    # Six wins of six: p = 1/32, alone or times three.
    assert [row["p_adjusted"] for row in effects.rows] == [1 / 32]
    assert comparisons.rows[0]["p_adjusted"] == 3 / 32
    assert "example - direct (none) is beyond noise here, unlike" in effects.note


def test_mixed_methods_waiting_work_and_unapplied_reviews_are_said(connection):
    results = Results(connection, "troubled")
    assert [row["mixed_methods"] for row in results.leaderboard] == [True, False]
    mixed, waiting, left_out = find_cautions(results)
    assert mixed.startswith("More than one method made the direct rubrics.")
    assert "await replies" in waiting and "Reviews" in left_out
    tables = [audit_tables.methods(results), audit_tables.notices(results)]
    assert [len(table.rows) for table in tables] == [2, 1]


def test_trust_is_that_of_the_latest_review(connection):
    (row,) = audit_tables.trust(Results(connection, "reviewed twice")).rows
    assert (row["rating"], row["rating_high"]) == (0.2, 0.2)


def test_judges_are_compared_on_the_settings_that_all_take(connection):
    said = judges.dependence(Results(connection, "two judges"))
    assert said.startswith("All 2 judges rank the settings in the same order. That is among")
