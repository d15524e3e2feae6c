import json

import pytest

from tests.support.server import completion, error

CALL = {"id": "1", "type": "function", "function": {"name": "read_file", "arguments": "{}"}}


def capable(body):
    cached = 4096 if body["messages"][-1]["content"].endswith("two") else 0
    usage = {"prompt_tokens": 5000, "completion_tokens": 1}
    usage["prompt_tokens_details"] = {"cached_tokens": cached}
    reply = completion('{"text": "It runs.", "importance": 3}', usage=usage)
    if "tools" in body and len(body["messages"]) == 1:
        reply.body["choices"][0]["message"]["tool_calls"] = [CALL]
    return reply


@pytest.fixture
def check(rubrics, server):
    def run(*arguments):
        flags = arguments or ("--model", "m", "--base-url", server.base_url)
        result = rubrics("check-model", *flags, "--json")
        (model,) = json.loads(result.stdout)["models"]
        return result.exit_code, [each["status"] for each in model["checks"]], model

    return run


def test_a_capable_model_passes_and_is_asked_anew_each_time(check, server):
    server.respond = capable
    for _ in range(2):
        assert check()[:2] == (0, ["works"] * 4)
    assert server.calls == 12


def test_a_model_that_only_chats_fails_schema_and_tools(check, server):
    server.respond = lambda body: "Hello."
    assert check()[:2] == (1, ["works", "fails", "fails", "not seen"])


def test_a_refused_key_is_named_after_one_call(check, server):
    server.respond = lambda body: error(401, "Incorrect API key")
    code, statuses, model = check()
    assert (code, statuses, server.calls) == (1, ["fails"] + ["skipped"] * 3, 1)
    assert "key" in model["checks"][0]["detail"]


def test_a_specs_models_are_tried_outside_any_batch(check, server, tmp_path):
    server.respond = capable
    entry = {"model": "m", "base_url": server.base_url, "batch": True}
    entry["price"] = {"input": 1, "output": 0}
    spec = {"version": 2, "name": "s", "papers": {"path": "papers"}, "models": {"writer": entry}}
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "p.md").write_text("# A paper\n\nIt trains.")
    (tmp_path / "s.yaml").write_text(
        json.dumps(spec | {"generate": {"models": ["writer"], "settings": ["direct"]}})
    )
    code, _, model = check("s.yaml")
    assert (code, model["model"], model["cost_usd"]) == (0, "writer", pytest.approx(0.03))


@pytest.mark.parametrize(
    ("flags", "calling"),
    [
        (["anthropic:m"], {"type": "tool_use", "id": "1", "name": "read_file", "input": {}}),
        (["m", "--api", "responses"], {"type": "function_call", "call_id": "1"} | CALL["function"]),
    ],
)
def test_other_apis_are_tried_and_shown(check, server, rubrics, monkeypatch, flags, calling):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    ranked = '{"text": "It runs.", "importance": 3}'
    server.respond = lambda body: calling if "tools" in body else ranked
    code, statuses, model = check("--model", *flags, "--base-url", server.base_url)
    assert (code, statuses[:3]) == (0, ["works"] * 3), model["checks"][2]["detail"]
    shown = json.loads(rubrics("show", model["call_ids"][0], "--json").stdout)
    assert "ready" in str(shown["messages"]) and "It runs." in shown["reply"]
