"""What the report says of several judges."""

import pytest

from rubric_assets.report import judges
from rubric_assets.report.results import Results
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.querying import reading
from rubric_assets.warehouse.tables.judges import JudgeRankingRow, JudgeScoreRow
from tests.metrics.rows import experiment_row, rubric_row, score_row

ORDERS = {
    "abc": "All 2 judges rank the settings in the same order.",
    "acb": "The judges agree on the best setting, but not on the order of the others.",
    "bac": "depends on the judge: a under headline",
    "": "",
}


def rows_of(name, order):
    yield JudgeScoreRow.of(name, score_row(rubric_row("p", "a"), "x", 0.5))
    for rank, setting in enumerate(order, start=1):
        figures = {"pearson": 1 / rank, "low": None, "high": None, "n_papers": 1, "rank": rank}
        yield JudgeRankingRow(judge_name=name, setting=setting, model="none", **figures)


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    path = tmp_path_factory.mktemp("judges") / "db.duckdb"
    rows = [
        (f"x{order}", row)
        for order in ORDERS
        for row in (experiment_row(), *rows_of("judge", "abc"), *rows_of("cheap", order))
    ]
    build_database(path, rows)
    with reading(path) as opened:
        yield opened


@pytest.mark.parametrize("order", ORDERS)
def test_it_says_whether_the_ranking_depends_on_the_judge(connection, order):
    results = Results(connection, f"x{order}")
    said = judges.dependence(results)
    assert ORDERS[order] in said and bool(said) == bool(order)
    places = [
        (r["arm"], r["place judge"], r.get("place cheap")) for r in judges.rankings(results).rows
    ]
    assert places == [(s, n, order.find(s) + 1 or None) for n, s in enumerate("abc", start=1)]
    assert [row["judge_name"] for row in judges.costs(results).rows] == ["judge", "cheap"]
