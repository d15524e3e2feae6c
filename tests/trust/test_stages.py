import json

import pytest

from rubric_assets.study.pricing import plan_study
from tests.support.embedder import WordEmbedder
from tests.support.projects import FIRST, SmallProject
from tests.support.server import LoopbackServer, error
from tests.support.specimen import PAPER, write_files

CRITERIA = {
    "The gradient is clipped.": "max(lower, min(limit, gradient))",
    "The damped update adds the gradient to the velocity.": "velocity + gradient",
}


def verdict(body):
    """Passes a criterion when the line that it is about is among the evidence."""
    shown = body["messages"][-1]["content"]
    line = CRITERIA.get(shown.rpartition("\n")[2])
    passed = line is not None and line in shown
    return json.dumps({"reasoning": "Scripted.", "verdict": "pass" if passed else "fail"})


@pytest.fixture
def server():
    with LoopbackServer(verdict) as running:
        yield running


@pytest.fixture
def project(tmp_path, server, monkeypatch):
    monkeypatch.setattr(
        "rubric_assets.embedding.CachedEmbedder.embed", lambda _, texts: WordEmbedder().embed(texts)
    )
    made = SmallProject(tmp_path, papers=())
    text = "\n\n".join(f"## {section.heading}\n\n{section.text}" for section in PAPER.sections)
    criteria = [{"text": t, "importance": 3, "category": "Code Development"} for t in CRITERIA]
    write_files(
        made.papers / FIRST,
        {
            "paper.md": f"# {PAPER.title}\n\n{text}",
            "rubric.json": json.dumps({"criteria": criteria}),
        },
    )
    write_files(made.candidates / FIRST / "authors")
    made.change(
        models={"grader": {"model": "grader", "base_url": server.base_url}},
        generate={"settings": ["extract"]},
        judge={"model": "grader"},
        trust={"candidate": "authors", "variants": 10, "rungs": 3, "rungs_as_candidates": True},
    )
    return made


def test_a_study_is_priced_run_and_never_paid_twice(project, server):
    planned = plan_study(project.study(), print).stages
    assert not [failure for outcome in project.compute().values() for failure in outcome.failures]
    assert {stage.stage for stage in planned} == {"judgments", "trust"}
    assert sum(stage.forecast.calls.low for stage in planned) == server.calls

    figures = "SELECT figure, value, reference_value FROM trust WHERE origin = '{}' ORDER BY 1"
    reference, floor = (project.sql(figures.format(o)) for o in ("reference", "floor"))
    assert [row[2] for row in floor] == [row[1] for row in reference]
    ours, blind = ({row[0]: row[1] for row in rows} for rows in (reference, floor))
    assert ours["detection"] > blind["detection"] == ours["readme_only"] == 0
    assert ours["ladder"] > 0 and blind["ladder"] is None
    unnoticed = "SELECT kind, reference_noticed FROM unnoticed_changes WHERE setting = 'extract'"
    missed = dict(project.sql(unnoticed))
    assert len(missed) == 6 and missed["readme_only"] and not missed["remove_results"]
    assert project.column("SELECT candidate FROM candidates WHERE synthetic ORDER BY 1") == [
        f"authors/rung-{rung}" for rung in (1, 2, 3)
    ]
    assert project.sql("SELECT synthetic, n FROM metrics WHERE metric = 'bias' ORDER BY 1") == [
        (False, 1),
        (True, 3),
    ]

    calls = server.calls
    project.change(trust=project.spec["trust"] | {"rungs_as_candidates": False})
    project.compute()
    assert server.calls == calls
    assert project.column("SELECT count(*) FROM scores WHERE synthetic") == [0]


def test_failed_calls_are_not_noticed_damage_and_are_asked_again(project, server):
    def fail_on_damage(body):
        damaged = '"fail"' in verdict(body)
        return error(400, "Scripted failure.") if damaged else verdict(body)

    detected = """SELECT value * n, judged_share FROM trust
        WHERE origin = 'reference' AND figure = 'detection'"""
    server.respond = fail_on_damage
    project.compute()
    # The README-only variant fails without a call.
    ((noticed, judged_share),) = project.sql(detected)
    assert noticed == pytest.approx(1) and judged_share < 1
    server.respond = verdict
    project.compute()
    ((noticed, judged_share),) = project.sql(detected)
    assert noticed > 1.5 and judged_share == 1


def test_a_misspelt_candidate_is_a_failure_that_names_the_choices(project):
    project.change(trust={"candidate": "author"}, judge={})
    (failure,) = project.compute()["variants", FIRST].failures
    assert "no candidate 'author'; it has authors" in failure.message


def test_version_1_keeps_its_kinds_and_a_spec_can_choose_others(project, server):
    kinds = "SELECT DISTINCT kind FROM variants ORDER BY kind"
    project.compute()
    assert "flip_sign" not in project.column(kinds)

    trust = {"candidate": "authors", "variants": 2, "rungs": 0}
    project.change(trust=trust | {"kinds": ["reformat", "Flip_Sign"]})
    project.compute()
    assert project.column(kinds) == ["flip_sign", "reformat"]
    assert project.column("SELECT kind FROM inapplicable_kinds") == []

    before = server.calls
    project.change(trust=trust | {"kinds": ["flip_sign", "reformat"]})
    project.compute()
    assert server.calls == before


def test_no_variant_is_paid_for_while_the_original_has_no_verdict(project, server):
    server.respond = lambda _: error(400, "Scripted failure.")
    project.change(judge=project.spec["judge"] | {"only": ["reference"]})
    assert project.compute()["trust", FIRST].failures
    first_askings = (body["messages"] for body in server.requests if "response_format" in body)
    assert len(set(map(json.dumps, first_askings))) == len(CRITERIA)

    server.respond = verdict
    project.compute()
    assert project.sql("SELECT value > 0, judged_share FROM trust WHERE figure = 'detection'") == [
        (True, 1)
    ]
