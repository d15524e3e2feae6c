from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from rubric_assets.measures import METRICS, Metric
from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import extrinsic_rows, intrinsic_rows, summary_rows
from rubric_assets.report import study_tables
from rubric_assets.report.results import Results
from rubric_assets.rubric.model import Branch, Criterion, Rubric
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.rubric_rows import criterion_rows
from rubric_assets.warehouse.tables.judged import JudgmentRow
from tests.metrics.rows import candidate_row, experiment_row, paper_row, rubric_row, score_row
from tests.support.embedder import WordEmbedder

QUERIES = Path(__file__).parents[2] / "warehouse" / "queries"
CODE, RESULT = "Code Development", "Result Analysis"
REFERENCE = [("aa bb", 1, CODE), ("cc dd", 3, RESULT)]
PRICES = {"write": 0.3, "refine": 0.1, "shared": 0.06, "unpriced": None}
# Each rubric with its criteria and its scores of candidates x, y and z.
STUDY = [
    (rubric_row("p", "reference"), REFERENCE, [0, 0.25, 1]),
    (rubric_row("q", "reference"), REFERENCE, [0, 0.5, 1]),
    (rubric_row("p", "direct", call_ids=["write"]), [("aa bb", 5, CODE)], [0, 0.25, 1]),
    (rubric_row("p", "direct", 1), [("aa bb", 5, CODE)], [0.5, 0.5, 0.5]),
    (rubric_row("q", "direct"), [("aa  bb", 4, CODE), ("ee ff gg hh", 4, RESULT)], [0, 1, 0.5]),
    (rubric_row("p", "skill", excluded_reason="supplied the skill"), REFERENCE, [0, 0.25, 1]),
    (rubric_row("q", "example", uses_example=True), REFERENCE, [None, None, None]),
    (rubric_row("q", "rating", origin="baseline", call_ids=["unpriced"]), [], [1, 0.5, 0]),
    (
        rubric_row("p", "refined", parent_id="p/direct/writer/0", call_ids=["refine"]),
        [("aa bb", 2, CODE)],
        [1, 0.75, 0],
    ),
]


def study_rows():
    rows, references = [experiment_row(), paper_row("p"), paper_row("q")], {}
    rows += [candidate_row(p, c) for p in "pq" for c in "xyz"]
    for subject, criteria, values in STUDY:
        subject = replace(subject, n_criteria=len(criteria))
        rubric = Rubric(tuple(Criterion(str(n), *fields) for n, fields in enumerate(criteria)))
        calls = ["shared"] * (subject.setting == "direct")
        scores = [
            score_row(subject, c, v, call_ids=calls) for c, v in zip("xyz", values, strict=True)
        ]
        rows += [subject, *scores]
        rows += criterion_rows(subject.paper, subject.rubric_id, rubric) if criteria else []
        reference, reference_scores = references.setdefault(subject.paper, (rubric, scores))
        if subject.origin != "reference":
            rows += intrinsic_rows(subject, rubric, reference, WordEmbedder(), MetricOptions())
            rows += extrinsic_rows(subject, scores, reference_scores)
    key = {"paper": "p", "rubric_id": "p/reference/none/0", "reasoning": ""}
    verdicts = {"x0": "fail", "x1": "fail", "y0": "pass", "y1": "error", "z0": "pass", "z1": "fail"}
    rows += [
        JudgmentRow(
            **key, candidate=c, criterion_id=n, verdict=v, unsupported=c + n == "z0", call_ids=[]
        )
        for (c, n), v in verdicts.items()
    ]
    tables = ([row for row in rows if row.table == t] for t in ("rubrics", "metrics", "scores"))
    return rows + summary_rows(*tables, MetricOptions())


def connect(path, *experiments):
    rows = study_rows()
    build_database(path, [(experiment, row) for experiment in experiments for row in rows])
    connection = duckdb.connect(path)
    connection.executemany(
        "INSERT INTO llm_calls (call_id, cost_usd) VALUES (?, ?)", [*PRICES.items()]
    )
    return connection


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with connect(tmp_path_factory.mktemp("views") / "one.duckdb", "a") as connection:
        yield connection


def rounded(relation):
    rows = relation.fetchall()
    return [tuple(round(v, 4) if isinstance(v, float) else v for v in row) for row in rows]


DIRECT = "setting = 'direct'"
VIEWS = {
    "leaderboard": (
        "setting, n_papers, n_excluded, n_correlated, n_undefined, pearson, recall, n_criteria",
        "true",
        [
            ("direct", 2, 0, 2, 1, 0.75, 0.5, 1.5),
            ("example", 1, 0, 0, 1, None, 1.0, 2.0),
            ("rating", 1, 0, 1, 0, -1.0, None, None),
            ("refined", 1, 0, 1, 0, -1.0, 0.5, 1.0),
            ("skill", 0, 1, 0, 0, None, None, None),
        ],
    ),
    "threshold_sensitivity": (
        "threshold, mean, place",
        f"{DIRECT} AND metric = 'precision'",
        [(0.65, 0.75, 3), (0.7, 0.75, 3), (0.75, 0.75, 3)],
    ),
    "paper_metrics": (
        "paper, value, n_repeats, n_undefined",
        f"{DIRECT} AND metric = 'spearman'",
        [("p", 1.0, 1, 1), ("q", 0.5, 1, 0)],
    ),
    "score_pairs": (
        "candidate, score, reference_score",
        "setting = 'rating'",
        [("x", 1.0, 0.0), ("y", 0.5, 0.5), ("z", 0.0, 1.0)],
    ),
    "rubric_statistics": ("n_rubrics, n_criteria, words, importance", DIRECT, [(3, 1.5, 2.5, 4.5)]),
    "importance_distribution": (
        "importance, share, reference_share",
        DIRECT,
        [(1, 0, 0.5), (2, 0, 0), (3, 0, 0.5), (4, 0.5, 0), (5, 0.5, 0)],
    ),
    "category_mix": (
        "setting, count_share, weight_share",
        f"category = '{RESULT}' AND setting <> 'example'",
        [("direct", 0.25, 0.25), ("reference", 0.5, 0.75), ("refined", 0, 0)],
    ),
    "category_gaps": (
        "topic, gap, paper_gaps, importance, reference_importance",
        f"{DIRECT} AND category = '{RESULT}'",
        [("topic", -0.5, [-0.75, -0.25], 4, 3), (None, -0.5, [-0.75, -0.25], 4, 3)],
    ),
    "side_by_side": (
        "label, text, reference_text",
        f"paper = 'q' AND {DIRECT}",
        [("extra", "ee ff gg hh", None), ("matched", "aa  bb", "aa bb"), ("missed", None, "cc dd")],
    ),
    "quality_cost": (
        "setting, usd_per_rubric, usd_per_score, n_calls, n_unpriced",
        "setting <> 'example'",
        [("direct", 0.1, 0.0067, 2, 0), ("rating", None, 0, 1, 1), ("refined", 0.4, 0, 2, 0)],
    ),
    "system_ranking": (
        "system, place, score",
        DIRECT,
        [("x", 3, 0.125), ("y", 1, 0.6875), ("z", 2, 0.625)],
    ),
}
# For each query: columns, a filter and the rows that these give.
ANSWERS = {
    "01": ("code_development, result_analysis", DIRECT, [(0.75, 0.25)]),
    "02": ("gap", f"{DIRECT} AND category = '{RESULT}'", [(-0.5,)]),
    "03": ("category, recall", DIRECT, [(CODE, 1), (RESULT, 0)]),
    "04": ("category, pass_rate, n_errors", "system = 'y'", [(CODE, 1, 0), (RESULT, None, 1)]),
    "05": ("n_papers, n_undefined, pearson", DIRECT, [(2, 1, 0.75)]),
    "06": ("setting_b, difference", "true", [("rating", 1.5), ("refined", 2)]),
    "07": ("metric, ingredient, effect", "true", [("f1", "example", 0.5)]),
    "08": ("setting", "true", [("direct",)]),
    "09": ("candidate, gap", "rubric_id LIKE 'q/direct/%'", [("x", 0), ("y", 0.5), ("z", -0.5)]),
    "10": ("paper, text, n_rubrics", "true", [("p", "cc dd", 3)]),
    "11": ("setting, all_pass, all_fail", "true", [("reference", 0, 0.75)]),
    "12": ("judged_share, n_unsupported", "candidate = 'z'", [(0, 0), (1, 1)]),
    "13": ("system, place, reference_place", DIRECT, [("x", 3, 3), ("y", 1, 2), ("z", 2, 1)]),
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_gives_the_figures_worked_out_on_paper(database, view):
    columns, condition, expected = VIEWS[view]
    found = database.sql(f"SELECT {columns} FROM {view} WHERE {condition} ORDER BY ALL")
    assert rounded(found) == expected


@pytest.mark.parametrize("path", sorted(QUERIES.glob("*.sql")), ids=lambda path: path.stem)
def test_a_query_gives_the_figures_worked_out_on_paper(database, path):
    columns, condition, expected = ANSWERS[path.name[:2]]
    found = database.sql(path.read_text("utf-8")).filter(condition).project(columns)
    assert sorted(rounded(found)) == expected


def test_a_second_experiment_changes_nothing_in_the_first(database, tmp_path):
    queries = [path.read_text("utf-8") for path in QUERIES.glob("*.sql")]
    with connect(tmp_path / "two.duckdb", "a", "b") as both:
        for query in (*queries, *(f"FROM {view}" for view in VIEWS)):
            beside = rounded(both.sql(query).filter("experiment = 'a'"))
            assert sorted(beside, key=repr) == sorted(rounded(database.sql(query)), key=repr), query


def query(tmp_path, rows, sql):
    build_database(tmp_path / "db.duckdb", [("a", row) for row in rows])
    with duckdb.connect(tmp_path / "db.duckdb") as connection:
        return rounded(connection.sql(sql))


def test_a_registered_metric_reaches_the_views_and_the_report(tmp_path, monkeypatch):
    def worst(s):
        return s.unscored or float(abs(s.ours - s.theirs).max())

    monkeypatch.setitem(
        METRICS, "worst", Metric("worst", "Worst", "It's new.", "scores", worst, headline=True)
    )
    with connect(tmp_path / "db.duckdb", "a") as connection:
        table = study_tables.main(Results(connection, "a"))
        assert rounded(connection.sql(f"SELECT worst FROM quality_cost WHERE {DIRECT}")) == [
            (0.375,)
        ]
    assert "Worst" in [column.title for column in table.shown_columns()]


def test_an_imported_rubrics_cost_is_unknown_and_the_floors_is_nothing(tmp_path):
    rubrics = [rubric_row("p", origin, origin=origin) for origin in ("floor", "imported")]
    sql = "SELECT setting, usd_per_rubric, tokens_per_rubric FROM quality_cost ORDER BY ALL"
    assert query(tmp_path, rubrics, sql) == [("floor", 0, 0), ("imported", None, None)]


def test_categories_of_ones_own_replace_the_built_in_ones(tmp_path):
    subject = rubric_row("p", "direct", n_criteria=2)
    rows = criterion_rows(
        "p", subject.rubric_id, Rubric((Criterion("a", "a", 1), Criterion("b", "b", 3)))
    )
    own = [replace(row, category=name) for row, name in zip(rows, ("Data", "Method"), strict=True)]
    sql = "SELECT category, weight_share FROM category_mix ORDER BY ALL"
    assert query(tmp_path, [paper_row("p"), subject, *own], sql) == [
        ("Data", 0.25),
        ("Method", 0.75),
    ]


@pytest.mark.parametrize(
    ("errors", "weights", "score", "expected"),
    [
        ("fail", (1, 6, 1), 1 / 8, (0.125, 0.875)),
        ("exclude", (1, 6, 1), 1 / 2, (0.125, 0.875)),
        ("fail", (5, -2, 3), 5 / 8, (0.375, 0.625)),
    ],
)
def test_a_score_can_end_anywhere_that_its_missing_verdicts_allow(
    tmp_path, errors, weights, score, expected
):
    subject, verdicts = rubric_row("p", "reference"), ("pass", "error", "fail")
    rubric = Rubric(
        tuple(Criterion(v, v, w) for v, w in zip(verdicts, weights, strict=True)), "points"
    )
    key = {"paper": "p", "rubric_id": subject.rubric_id, "candidate": "x", "reasoning": ""}
    rows = [
        experiment_row(errors=errors),
        *criterion_rows("p", subject.rubric_id, rubric),
        *(JudgmentRow(**key, criterion_id=v, verdict=v, call_ids=[]) for v in verdicts),
        score_row(subject, "x", score, judged=1 - abs(weights[1]) / sum(map(abs, weights))),
    ]
    assert query(tmp_path, rows, "SELECT lowest, highest FROM score_ranges") == [expected]


@pytest.mark.parametrize(("least", "places"), [(0, [(1,), (2,)]), (0.5, [(None,), (1,)])])
def test_a_barely_judged_score_has_no_place_where_the_spec_says_so(tmp_path, least, places):
    rubric = rubric_row("p", "reference")
    rows = [experiment_row(min_judged=least), rubric, *(candidate_row("p", c) for c in "xy")]
    rows += [score_row(rubric, "x", 1, judged=0.13), score_row(rubric, "y", 0.6)]
    assert query(tmp_path, rows, "SELECT place FROM system_ranking ORDER BY system") == places


@pytest.mark.parametrize(("errors", "score"), [("fail", 1 / 4), ("exclude", 1 / 3)])
def test_a_branch_that_cannot_be_earned_widens_no_range(tmp_path, errors, score):
    subject, live, dead = rubric_row("p", "reference"), Branch("a", "A", 1), Branch("b", "B", 1)
    leaves = [("pass", 1, live), ("error", 1, live), ("idle", 0, dead)]
    rubric = Rubric(tuple(Criterion(n, n, w, ancestors=(b,)) for n, w, b in leaves), "tree")
    rows = [
        experiment_row(errors=errors),
        *criterion_rows("p", subject.rubric_id, rubric),
        score_row(subject, "x", score, judged=0.5),
    ]
    assert query(tmp_path, rows, "SELECT lowest, highest FROM score_ranges") == [(0.25, 0.5)]
