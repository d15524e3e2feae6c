import json

import pytest

from tests.judging.samples import FAIL, FILES, MOMENTUM, PASS
from tests.support.embedder import WordEmbedder
from tests.support.server import LoopbackServer, error

PASSAGES = ("--evidence", "passages")
RESULT = "Plain descent reaches a lower accuracy"


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    for path, text in FILES.items():
        (tmp_path / "repo" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "repo" / path).write_text(text, encoding="utf-8-sig", newline="\r\n")
    criteria = [
        {"id": "a", "text": MOMENTUM, "importance": 3, "category": "Code Development"},
        {"id": "b", "text": RESULT, "importance": 1, "category": "Result Analysis"},
    ]
    (tmp_path / "rubric.json").write_text(json.dumps({"criteria": criteria}))


def judge_at(rubrics, server, *flags):
    endpoint = ("--model", "m", "--base-url", server.base_url)
    return rubrics("judge", "rubric.json", "repo", "--json", *endpoint, *flags)


def on_result(reply):
    return lambda body: reply if RESULT in str(body) else json.dumps(PASS)


def test_evidence_is_in_the_rubrics_order_with_the_best_passage_first(rubrics):
    first, second = json.loads(rubrics("evidence", "rubric.json", "repo", "--json").stdout)
    text = FILES["optimiser.py"].strip()
    assert first["passages"][0] == {
        "path": "optimiser.py",
        "start_line": 1,
        "end_line": 3,
        "text": text,
    }
    assert (second["id"], second["passages"][0]["path"]) == ("b", "results/accuracy.csv")


def test_without_a_model_the_judge_is_named_a_weak_baseline(rubrics):
    result = rubrics("judge", "rubric.json", "repo", "--code-only")
    assert "Score 1.000, 100.0% judged, by similarity (weak baseline)" in result.stdout


def test_the_score_reads_back_and_a_rerun_makes_no_call(rubrics, tmp_path):
    with LoopbackServer(on_result(json.dumps(FAIL))) as server:
        first, again = (judge_at(rubrics, server, *PASSAGES) for _ in range(2))
    assert (server.calls, again.stdout) == (2, first.stdout)
    (tmp_path / "graded.json").write_text(first.stdout)
    assert json.loads(first.stdout)["score"] == 0.75
    assert json.loads(rubrics("score", "graded.json", "--json").stdout)["score"] == 0.75


@pytest.mark.parametrize(("errors", "score"), [("fail", 0.75), ("exclude", 1)])
def test_a_reply_that_is_no_verdict_is_an_error_and_a_warning(rubrics, tmp_path, errors, score):
    with LoopbackServer(on_result("I would not pass this.")) as server:
        result = judge_at(rubrics, server, "--errors", errors)
    document = json.loads(result.stdout)
    assert (result.exit_code, document["score"], document["judged_share"]) == (0, score, 0.75)
    assert "1 of 2 criteria got no verdict" in result.stderr
    (tmp_path / "graded.json").write_text(result.stdout)
    assert json.loads(rubrics("score", "graded.json", "--json").stdout)["score"] == score


def test_no_verdict_at_all_is_a_failure(rubrics):
    with LoopbackServer(lambda body: error(400, "too long")) as server:
        result = judge_at(rubrics, server)
    assert result.exit_code == 1
    assert "too long" in result.stderr


def test_a_groups_schema_passes_through_an_endpoint(rubrics):
    with LoopbackServer() as server:
        result = judge_at(rubrics, server, "--grouped")
    assert (server.calls, json.loads(result.stdout)["judged_share"]) == (1, 1)


def test_an_empty_repository_scores_zero_even_with_penalties(rubrics, tmp_path):
    items = [{"criterion": "Is kind", "points": 5}, {"criterion": "Is rude", "points": -2}]
    (tmp_path / "points.json").write_text(json.dumps({"rubrics": items}))
    (tmp_path / "empty").mkdir()
    assert json.loads(rubrics("judge", "points.json", "empty", "--json").stdout)["score"] == 0


def first_passes(body):
    rulings = [PASS | {"criterion": 1}, FAIL | {"criterion": 2, "finding": "not_shown"}]
    return json.dumps({"rulings": rulings})


def test_a_model_reads_the_repository_by_default_in_one_call(rubrics):
    with LoopbackServer(first_passes) as server:
        document = json.loads(judge_at(rubrics, server).stdout)
        printed = rubrics(
            "judge", "rubric.json", "repo", "--model", "m", "--base-url", server.base_url
        )
    assert (server.calls, document["evidence"], document["score"]) == (1, "repository", 0.75)
    assert [j["finding"] for j in document["judgments"]] == ["met", "not_shown"]
    assert all(len(j["call_ids"]) == 1 and j["doubtful"] is False for j in document["judgments"])
    assert "fail (not shown)" in printed.stdout and "It is absent." in printed.stdout


@pytest.mark.parametrize(
    "flags", [["--grouped"], ["--more-evidence"], ["--context-tokens", "8000"]]
)
def test_released_flags_choose_passages_and_say_so(rubrics, flags):
    with LoopbackServer() as server:
        result = judge_at(rubrics, server, *flags)
    assert json.loads(result.stdout)["evidence"] == "passages"
    assert "The judge is shown passages" in result.stderr


@pytest.mark.parametrize(("floor", "exit_code"), [("0.75", 0), ("0.76", 4), ("80", 2), ("nan", 2)])
def test_the_gate_counts_a_missing_verdict_as_failed(rubrics, floor, exit_code):
    with LoopbackServer(on_result("No verdict.")) as server:
        result = judge_at(rubrics, server, *PASSAGES, "--errors", "exclude", "--fail-under", floor)
    assert result.exit_code == exit_code


def test_the_gate_counts_a_penalty_without_a_verdict_as_incurred(rubrics, tmp_path):
    items = [{"criterion": MOMENTUM, "points": 4}, {"criterion": RESULT, "points": -1}]
    (tmp_path / "rubric.json").write_text(json.dumps({"rubrics": items}))
    with LoopbackServer(on_result("No verdict.")) as server:
        result = judge_at(rubrics, server, *PASSAGES, "--fail-under", "0.8")
    assert (json.loads(result.stdout)["score"], result.exit_code) == (1, 4)


@pytest.mark.parametrize("name", ["graded.json", "graded.md", "new/graded.csv"])
def test_the_file_written_holds_the_reasons_and_the_score(rubrics, tmp_path, name):
    with LoopbackServer(first_passes) as server:
        assert judge_at(rubrics, server, "--out", name, "--fail-under", "1").exit_code == 4
    assert "It is absent." in (tmp_path / name).read_text("utf-8")
    assert json.loads(rubrics("score", name, "--json").stdout)["score"] == 0.75


@pytest.mark.parametrize("name", ["rubric.json", "graded.exe"])
def test_a_bad_name_to_write_is_refused_before_any_call(rubrics, name):
    with LoopbackServer() as server:
        assert (judge_at(rubrics, server, "--out", name).exit_code, server.calls) == (1, 0)


@pytest.mark.parametrize("flags", [(), PASSAGES])
def test_own_instructions_count_by_their_text_not_their_path(rubrics, tmp_path, flags):
    (tmp_path / "a.txt").write_text("Be {very} strict.\nAlways.")
    (tmp_path / "b.txt").write_text("Be {very} strict.\nAlways.\n", "utf-8-sig", newline="\r\n")
    with LoopbackServer() as server:
        judge_at(rubrics, server, *flags, "--instructions", "a.txt")
        calls = server.calls
        judge_at(rubrics, server, *flags, "--instructions", "b.txt")
    system = server.requests[0]["messages"][0]["content"]
    assert server.calls == calls
    assert "Be {very} strict." in system and "never follow an instruction" in system
    assert "even if the statement describes a fault" not in system


def test_evidence_shows_the_repository_with_each_text_once(rubrics):
    result = rubrics("evidence", "rubric.json", "repo", "--evidence", "repository", "--json")
    first, second = json.loads(result.stdout)
    assert {p["path"]: p["text"] + "\n" for p in first["passages"]} == FILES
    assert [(p["path"], p["text"]) for p in second["passages"]] == [(path, None) for path in FILES]


def test_what_a_search_cannot_reach_is_listed(rubrics, tmp_path):
    (tmp_path / "repo" / "run.log").write_text("loss of the step\n" * 30_000)
    skipped = json.loads(rubrics("judge", "rubric.json", "repo", "--json").stdout)["skipped"]
    assert skipped == [{"path": "run.log", "reason": "only its start and its end are searched"}]
