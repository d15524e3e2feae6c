"""A study with categories of its own, whose rubrics a model reads beside the reference."""

import json

import pytest

from rubric_assets.report.build import write_report
from tests.support import reader
from tests.support.embedder import WordEmbedder
from tests.support.projects import FIRST, SmallProject, respond

CATEGORIES = {
    "Method": {"evidence": "code", "description": "The algorithm's own steps."},
    "Findings": {"evidence": "result"},
    "Write-up": {"evidence": "writing"},
}
SETTINGS = ["direct", "skill", "grounded", "refined-direct", "extract"]
REFERENCE = """criterion,importance,category
It restarts.,5,method
The README names the seeds.,3,Method
It is faster.,2,findings
"""


@pytest.fixture
def study(tmp_path, endpoint, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    made = SmallProject(tmp_path, [FIRST], ["complete"])
    (made.papers / FIRST / "rubric.json").unlink()
    (made.papers / FIRST / "rubric.csv").write_text(REFERENCE)
    endpoint.respond = lambda body: (reader.respond if reader.handles(body) else respond)(body)
    return made


def test_own_categories_reach_every_writer_the_judge_and_the_report(study, endpoint, rubrics):
    study.use_endpoint(endpoint, SETTINGS)
    study.change(categories=CATEGORIES, judge={"model": "grader", "code_only": True})
    study.compute()

    by_setting = """SELECT setting, list(DISTINCT category ORDER BY category)
        FROM criteria JOIN rubrics USING (rubric_id) WHERE origin = 'generated' GROUP BY ALL"""
    assert dict(study.sql(by_setting)) == dict.fromkeys(SETTINGS[:-1], sorted(CATEGORIES))
    judged = "FROM judgments JOIN criteria USING (rubric_id, criterion_id)"
    assert study.column(f"SELECT DISTINCT category {judged}") == ["Method"]
    assert study.sql("SELECT count(*) FROM check_results WHERE blocking AND NOT passed") == [(0,)]
    page = write_report(study.project.database, "small", study.root / "report.html").read_text()
    assert "Write-up" in page and "The algorithm&#39;s own steps." in page

    def planned():
        plan = json.loads(rubrics("plan", study.spec_path, "--json").stdout)
        return plan["calls"]

    assert not planned()
    study.change(categories=CATEGORIES | {"Findings": {"evidence": "result", "description": "New"}})
    assert planned()


def test_covered_is_priced_paid_once_and_reaches_the_views(study, endpoint, rubrics):
    imports = study.root / "mine"
    imports.mkdir()
    (imports / f"{FIRST}.csv").write_text(
        "text,points,category\nIt restarts.,1,Method\nIt sings.,3,Result Analysis\n"
    )
    study.use_endpoint(endpoint, ["extract"])
    study.change(candidates=None, imports={"mine": {"path": "../mine"}}, categories=CATEGORIES)
    study.change(metrics={"model": "grader"})
    planned = json.loads(rubrics("plan", study.spec_path, "--json").stdout)
    study.compute()

    assert planned["calls"] == endpoint.calls == 4
    assert study.sql("SELECT setting, covered, supported FROM leaderboard") == [
        ("mine", 5 / 10, 1 / 4),
        ("extract", 0, 0),
    ]
    kinds = "SELECT category, covered FROM category_coverage WHERE setting = 'mine' ORDER BY 1"
    assert study.sql(kinds) == [("Findings", 0), ("Method", 5 / 8)]
    gaps = "SELECT category, gap FROM category_gaps WHERE setting = 'mine' AND topic IS NULL"
    assert dict(study.sql(gaps))["Result Analysis"] == pytest.approx(3 / 4 - 2 / 10)
    beside = "SELECT DISTINCT reference_text FROM side_by_side WHERE reference_noticed"
    assert study.column(beside) == ["It restarts."]
    page = write_report(study.project.database, "small", study.root / "report.html").read_text()
    assert "Covered, by kind" in page

    study.change(metrics={"model": "grader", "thresholds": [0.5]})
    study.compute()
    assert endpoint.calls == 4
