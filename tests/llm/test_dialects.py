"""Servers that want requests in a form of their own."""

import json

import pytest

from rubric_assets.llm.parsing import read_structured
from tests.support.asking import (
    FAIL,
    PASS,
    Verdict,
    about_one_repository,
    in_turn,
    questions,
    tool_loop,
    verdicts,
)
from tests.support.server import DROP, Raw, error

CALL = {"id": "c1", "type": "function", "function": {"name": "read", "arguments": "{}"}}


def events(*deltas, finish_reason="stop"):
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": finish_reason}]
    return Raw(200, "".join(f"data: {json.dumps({'choices': [each]})}\n\n" for each in choices))


@pytest.mark.parametrize(
    "said", ["System role not supported", "Conversation roles must alternate user/assistant"]
)
def test_instructions_join_the_first_message_where_there_is_no_system_role(asker, server, said):
    server.respond = lambda b: error(400, said) if b["messages"][0]["role"] == "system" else FAIL
    assert verdicts(asker.ask(server.base_url, about_one_repository(3))) == ["fail"] * 3
    body = server.requests[-1]
    assert [turn["role"] for turn in body["messages"]] == ["user", "assistant", "user"]
    assert body["messages"][0]["content"].startswith("Judge.\n\nx = 1")
    assert "response_format" in body and server.calls == 4


def test_a_refusal_that_quotes_the_request_changes_only_what_it_is_about(asker, server):
    def respond(body):
        quoted = f"response_format is not permitted in {body['messages']} /v1/responses"
        return error(400, quoted) if "response_format" in body else FAIL

    server.respond = respond
    assert verdicts(asker.ask(server.base_url, about_one_repository(1))) == ["fail"]
    assert [body["messages"][0]["role"] for body in server.requests] == ["system"] * 2


def test_a_stream_is_read_and_the_next_call_asks_for_none(asker, server):
    streamed = events({"content": FAIL[:5]}, {"content": FAIL[5:]})
    server.respond = lambda body: PASS if body.get("stream") is False else streamed
    assert verdicts(asker.ask(server.base_url, questions(2), concurrency=1)) == ["fail", "pass"]
    assert server.calls == 2


def test_a_streamed_tool_call_is_joined_and_a_broken_stream_is_no_reply(asker, server):
    parts = [{"name": "read", "arguments": '{"dep'}, {"arguments": 'th": 2}'}]
    calling = events(*({"tool_calls": [{"index": 0, "function": part}]} for part in parts))
    server.respond = in_turn(calling, events({"content": "Do"}, finish_reason=None), "Done.")
    assert tool_loop(asker, server.base_url).text == "Done."
    (call,) = server.requests[-1]["messages"][2]["tool_calls"]
    assert call["function"] == {"name": "read", "arguments": '{"depth": 2}'}


def test_empty_reasoning_goes_back_to_a_server_that_demands_it(asker, server):
    def respond(body):
        mine = [turn for turn in body["messages"] if turn["role"] == "assistant"]
        if any("reasoning_content" not in turn for turn in mine):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back")
        return "Done." if mine else {"content": "", "reasoning_content": "", "tool_calls": [CALL]}

    server.respond = respond
    assert tool_loop(asker, server.base_url).text == "Done."


@pytest.mark.parametrize("said", ["Invalid value at 'parameters.enum[0]' (TYPE_STRING)", "Invalid"])
def test_number_choices_move_to_the_description_where_they_are_refused(asker, server, said):
    refusal = Raw(400, [{"error": {"code": 400, "message": said}}])
    server.respond = lambda body: refusal if "enum" in json.dumps(body["tools"]) else "Done."
    assert tool_loop(asker, server.base_url).text == "Done."
    depth = server.requests[-1]["tools"][0]["function"]["parameters"]["properties"]["depth"]
    assert depth == {"type": "integer", "description": "One of 1, 2."}


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_dropped_connection_is_tried_again_and_counted(asker, server, provider):
    server.respond = in_turn(DROP, DROP, DROP, FAIL)
    assert verdicts([asker.one(server.base_url, provider=provider)]) == ["fail"]
    server.respond = lambda body: DROP
    options = {"provider": provider, "price": {"input": 0, "output": 1000}}
    options |= {"params": {"max_tokens": 1000}, "session": {"budget_usd": 4.5}}
    assert "the connection broke" in str(asker.one(server.base_url, "a", **options))
    assert "$4.0000 is spent" in str(asker.one(server.base_url, "b", **options))


@pytest.mark.parametrize("code", ["{'rate': 0.01}", '{"lr": lr}', "{'a': {'b': None}, 'c': {}}"])
def test_code_in_the_prose_is_no_answer(code):
    for text in (f"It amounts to {code}.\n```json\n{FAIL}\n```", f"{FAIL}\nSee {code}."):
        assert read_structured(text, Verdict).verdict == "fail"


@pytest.mark.parametrize(
    "text",
    [
        f"{{'verdict': 'fail'}} and not {PASS}",
        f"{{'quote': '{PASS}'}}",
        f"{{'quote': '}} {PASS}', 'verdict': 'fail'}}",
    ],
)
def test_an_object_beside_or_within_a_broken_answer_is_not_taken(text):
    with pytest.raises(ValueError):
        read_structured(text, Verdict)
