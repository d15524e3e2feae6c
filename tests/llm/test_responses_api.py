import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from rubric_assets.errors import StopRunError
from rubric_assets.options import defaults_of
from tests.support.asking import (
    FAIL,
    about_one_repository,
    in_turn,
    question,
    questions,
    tool_loop,
    verdicts,
)
from tests.support.sdk_types import fits
from tests.support.server import error, response

USAGE = {
    "input_tokens": 100,
    "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
    "output_tokens": 20,
    "output_tokens_details": {"reasoning_tokens": 15},
    "total_tokens": 120,
}
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "read", "arguments": "{}"}
NO_TOOLS = error(
    400, "Function tools with reasoning_effort need /v1/responses", param="reasoning_effort"
)


def checked(*output, **fields):
    raw = response(*output, **fields)
    Response.model_validate(raw.body)
    return raw


@pytest.fixture(autouse=True)
def requests_fit_the_sdk(server):
    yield
    for body in server.requests:
        kind = (
            ResponseCreateParamsNonStreaming
            if "input" in body
            else CompletionCreateParamsNonStreaming
        )
        assert fits(body, kind), body
    assert not fits({"input": [{"role": "user", "text": ""}]}, ResponseCreateParamsNonStreaming)


def test_a_structured_call_stores_nothing_at_the_provider(asker, server):
    server.respond = lambda body: checked(THOUGHT, FAIL, usage=USAGE)
    params = {"max_completion_tokens": 900, "reasoning_effort": "low", "verbosity": "low"}
    assert verdicts([asker.one(server.base_url, api="Responses", params=params)]) == ["fail"]
    (body,), (row,) = server.requests, asker.ledger()
    assert (body["store"], body["max_output_tokens"], body["reasoning"]) == (
        False,
        900,
        {"effort": "low"},
    )
    assert body["text"]["verbosity"] == "low" and body["text"]["format"]["strict"]
    kinds = ("input", "cached", "cache_write", "output", "reasoning")
    assert [row[f"{kind}_tokens"] for kind in kinds] == [100, 60, 30, 20, 15]


def test_refused_tools_go_to_responses_with_their_reasoning(asker, server):
    turns = in_turn(checked(THOUGHT, CALL | {"status": None}), checked("Done."))
    server.respond = lambda body: turns(body) if "input" in body else NO_TOOLS
    assert tool_loop(asker, server.base_url, params={"reasoning_effort": "high"}).text == "Done."
    result = {"type": "function_call_output", "call_id": "c1", "output": "Text."}
    assert server.requests[-1]["input"][2:] == [THOUGHT, CALL, result]
    calls = server.calls
    assert tool_loop(asker, server.base_url, params={"reasoning_effort": "high"}).text == "Done."
    assert server.calls == calls


def test_reasoning_that_is_only_an_id_is_not_sent_back(asker, server):
    server.respond = in_turn(checked(THOUGHT | {"encrypted_content": None}, CALL), checked("Done."))
    tool_loop(asker, server.base_url, api="responses")
    assert [item.get("id") for item in server.requests[-1]["input"]] == [None] * 4


def test_a_model_that_is_only_on_responses_is_found_there(asker, server):
    refusal = error(404, "This model is only supported in v1/responses")
    server.respond = lambda body: FAIL if "input" in body else refusal
    assert verdicts(asker.ask(server.base_url, questions(9), concurrency=2)) == ["fail"] * 9
    assert server.calls <= 11


def test_chat_that_was_asked_for_is_not_left(asker, server):
    server.respond = lambda body: NO_TOOLS
    with pytest.raises(StopRunError, match="Set api to responses"):
        tool_loop(asker, server.base_url, api="chat", params={"reasoning_effort": "high"})


def test_a_refused_parameter_is_named_as_the_spec_has_it(asker, server):
    server.respond = lambda body: error(400, "Unsupported parameter: 'reasoning.effort'")
    stop = asker.one(server.base_url, api="responses", params={"reasoning_effort": "low"})
    assert "Remove reasoning_effort" in str(stop)


def test_cut_off_and_failed_responses_are_asked_again(asker, server):
    cut = checked(THOUGHT, status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    failed = checked(status="failed", error={"code": "server_error", "message": "Oops"})
    server.respond = in_turn(cut, failed, FAIL)
    answer = asker.one(server.base_url, api="responses", params={"max_output_tokens": 3000})
    assert verdicts([answer]) == ["fail"]
    assert [body["max_output_tokens"] for body in server.requests] == [3000, 6000, 6000]


def test_log_probabilities_are_read(asker, server):
    token = {"token": "7", "bytes": [55], "logprob": -0.5}
    raw = response("7")
    raw.body["output"][0]["content"][0]["logprobs"] = [token | {"top_logprobs": [token]}]
    server.respond = lambda body: raw
    answer = asker.one(server.base_url, question("q", top_logprobs=5), schema=None, api="responses")
    assert answer.value.logprobs == (("7", {"7": -0.5}),)


@pytest.mark.parametrize(("api", "turns"), [("chat", "messages"), ("responses", "input")])
def test_the_newest_models_are_told_where_the_shared_prefix_ends(asker, server, api, turns):
    asker.ask(server.base_url, about_one_repository(2), model="gpt-6.1-sol", api=api)
    first, second = server.requests
    assert first["prompt_cache_key"] == second["prompt_cache_key"]
    assert ["prompt_cache_breakpoint" in str(turn) for turn in first[turns]] == [0, 1, 0, 0]


def test_other_requests_have_no_cache_marks(asker, server):
    (request,) = about_one_repository(1)
    asker.one(server.base_url, request, model="gpt-5.4")
    with defaults_of(1):
        asker.one(server.base_url, request, model="gpt-6-sol")
    assert [body["messages"] for body in server.requests] == [list(request.messages)] * 2
    server.respond = lambda body: error(400, "Bad") if "prompt_cache_key" in body else FAIL
    assert verdicts([asker.one(server.base_url, request, model="gpt-6-luna")]) == ["fail"]
