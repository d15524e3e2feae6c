"""What a later release does to stored work. Each patch here plays such a release."""

import json
from dataclasses import replace

import pytest

from rubric_assets import files
from rubric_assets.judging.replies import Ruling
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.study import candidates, judging, papers, references
from rubric_assets.study.pricing import plan_study
from tests.support.projects import FIRST, SECOND, SmallProject, is_judging
from tests.support.server import error

SCORES = "SELECT rubric_id, candidate, score FROM scores ORDER BY ALL"


@pytest.fixture
def finished(tmp_path, endpoint):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["complete", "method-only"])
    small.use_endpoint(endpoint, ["direct", "extract"])
    small.compute()
    small.judge_calls = sum(map(is_judging, endpoint.requests))
    endpoint.requests.clear()
    return small


@pytest.fixture
def release(finished, monkeypatch, tmp_path):
    """Our source has changed."""
    with monkeypatch.context() as patch:
        patch.setattr(files, "content_digest", lambda _: "a later release")
        files.code_digest.cache_clear()
        files.code_digest()
    yield monkeypatch
    monkeypatch.undo()
    files.code_digest.cache_clear()
    reply_schema.cache_clear()


def planned_calls(small, **mode):
    return sum(stage.forecast.calls.high for stage in plan_study(small.study(**mode), print).stages)


def test_a_new_reply_schema_costs_nothing_until_it_is_asked_for(
    finished, release, endpoint, rubrics
):
    before = finished.sql(SCORES)
    release.setattr(Ruling, "__doc__", "A ruling.")
    reply_schema.cache_clear()
    assert planned_calls(finished) == 0
    finished.compute()
    assert (finished.sql(SCORES), endpoint.requests) == (before, [])
    assert planned_calls(finished, upgrade=True) == finished.judge_calls

    finished.add_paper(SECOND, ["complete"])
    assert "mix methods: verdicts" in rubrics("run", finished.spec_path).stderr
    assert finished.sql("SELECT n, n_outdated FROM methods WHERE mixed ORDER BY n") == [
        (3, 0),
        (6, 6),
    ]

    scores, respond = finished.sql(SCORES), endpoint.respond
    endpoint.respond = lambda body: error(400, "Scripted failure.")
    finished.compute(upgrade=True)
    assert finished.sql(SCORES) == scores

    endpoint.respond = respond
    endpoint.requests.clear()
    assert rubrics("run", finished.spec_path, "--upgrade").exit_code == 0
    assert len(endpoint.requests) == finished.judge_calls
    assert finished.sql("SELECT n, n_outdated, mixed FROM methods WHERE made = 'verdicts'") == [
        (9, 0, False)
    ]
    assert finished.column("SELECT count(DISTINCT method) FROM judgments") == [1]
    assert finished.compute(upgrade=True) == {}


def test_new_readers_keep_the_work_until_the_user_changes_the_files(finished, release, endpoint):
    read_paper, read_repository = papers.read_paper, candidates.read_repository

    def with_newline(path):
        paper = read_paper(path)
        return replace(
            paper, sections=tuple(replace(s, text=s.text + "!\n") for s in paper.sections)
        )

    def with_more(path):
        repository = read_repository(path)
        return replace(repository, files={**repository.files, "found.py": "x = 1"})

    before = finished.sql(SCORES)
    release.setattr(papers, "read_paper", with_newline)
    release.setattr(candidates, "read_repository", with_more)
    for path in finished.papers.rglob("*"):
        path.touch()
    finished.compute()
    assert all(text.endswith("!\n") for text in finished.column("SELECT text FROM sections"))
    (finished.papers / FIRST / "figure.png").write_bytes(b"\x89PNG")
    finished.compute()
    assert (finished.sql(SCORES), endpoint.requests) == (before, [])

    with (finished.papers / FIRST / "paper.md").open("a") as file:
        file.write("\nWe use seven seeds.\n")
    finished.compute()
    assert [body["model"] for body in endpoint.requests].count("writer") == 1


def test_a_corrected_formula_and_a_new_check_reach_stored_rows(
    finished, release, endpoint, rubrics
):
    before, score = finished.sql(SCORES), judging.score
    release.setattr(judging, "score", lambda *a: replace(score(*a), value=score(*a).value / 2))
    stage = references.REFERENCES
    release.setitem(vars(stage), "checks", (*stage.checks, replace(stage.checks[0], name="new")))
    assert "an earlier release derived" in rubrics("sql", SCORES).stderr
    assert rubrics("report", finished.spec_path).exit_code == 0
    assert finished.sql(SCORES) == [(*place, value / 2) for *place, value in before]
    assert finished.column("SELECT n_rows > 0 FROM check_results WHERE check_name = 'new'") == [
        True
    ]
    assert finished.column("SELECT count(*) FROM history.scores") == [0]
    assert endpoint.requests == []


def test_verdicts_follow_their_criteria_when_a_rubric_is_read_anew(finished, release, endpoint):
    read_rubric = references.read_rubric
    verdicts = f"""SELECT text, verdict FROM judgments JOIN criteria USING (rubric_id, criterion_id)
        WHERE rubric_id = '{FIRST}/reference' AND candidate = 'complete' ORDER BY position"""

    def corrected(path, *_):
        first, *rest = read_rubric(path).criteria
        renumbered = (replace(c, id=f"n{c.id}") for c in rest)
        return replace(
            read_rubric(path), criteria=(replace(first, text="It is read."), *renumbered)
        )

    before = finished.sql(verdicts)
    release.setattr(references, "read_rubric", corrected)
    finished.compute()
    assert finished.sql(verdicts) == [("It is read.", "error"), *before[1:]]
    assert (finished.compute(), endpoint.requests) == ({}, [])
    finished.compute(upgrade=True)
    assert len(endpoint.requests) == 2
    assert finished.column("SELECT min(judged_share) FROM scores") == [1]


def test_every_byte_that_is_read_counts(tmp_path):
    small = SmallProject(tmp_path, papers=[FIRST], candidates=["empty"])
    target = (small.papers / FIRST / "paper.md").rename(tmp_path / "elsewhere.md")
    (small.papers / FIRST / "paper.md").symlink_to(target)
    (small.papers / "loose.tex").write_text(
        r"\documentclass{article}\begin{document}"
        r"\section{Method}We train a small network. \input{figures/m}\end{document}"
    )
    (small.papers / "figures").mkdir()
    small.compute()
    (small.papers / "figures/m.tex").write_text("We train the network for 10 epochs with Adam.")
    small.compute()
    assert small.column("SELECT count(*) FROM sections WHERE text LIKE '%10 epochs%'") == [1]
    target.write_text(target.read_text() + "\nWe train every model for 77 epochs.\n")
    (small.papers / "figures/m.tex").write_text("We train the network for 77 epochs with Adam.")
    small.compute()
    assert small.column("SELECT paper FROM sections WHERE text LIKE '%77 epochs%' ORDER BY 1") == [
        "loose",
        FIRST,
    ]
    assert small.column("SELECT count(*) FROM criteria WHERE text LIKE '%10 epochs%'") == [0]


def test_a_copy_of_a_spec_neither_displaces_it_nor_passes_for_it(finished, rubrics):
    copy = finished.spec_path.with_name("copy.yaml")
    copy.write_text(finished.spec_path.read_text() + "description: Another.\n")
    refused = rubrics("run", copy)
    assert refused.exit_code == 1 and "its own `name`" in refused.stderr
    assert (
        "not the spec that made" in json.loads(rubrics("report", copy, "--json").stdout)["warning"]
    )
    finished.spec_path.unlink()
    assert rubrics("run", copy).exit_code == 0
