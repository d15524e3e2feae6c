import json

import pytest

from tests.judging.samples import FAIL, FILES, MOMENTUM, PASS
from tests.support.embedder import WordEmbedder
from tests.support.server import LoopbackServer, error

RESULT = "Plain descent reaches a lower accuracy"


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.open_embedder", WordEmbedder)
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


PASSAGES = ("--evidence", "passages")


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
