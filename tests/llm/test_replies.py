"""Replies that come with status 200."""

import json

import pytest

from rubric_assets.errors import CallError
from tests.support.asking import FAIL, PASS, asked, in_turn, question, questions, verdicts
from tests.support.server import Raw, completion, error

READ = {"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}


def test_only_what_the_spec_sets_is_sent(asker, server):
    asker.one(server.base_url, params={"reasoning_effort": "low", "provider": {"sort": "price"}})
    (body,) = server.requests
    assert body.keys() == {"model", "messages", "response_format", "reasoning_effort", "provider"}
    assert body["provider"] == {"sort": "price"}
    assert body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize(
    "message",
    [
        {"content": f"<think>{PASS}</think>{FAIL}"},
        {"content": FAIL, "reasoning_content": PASS},
        {"content": [{"type": "thinking", "text": PASS}, {"type": "text", "text": FAIL}]},
    ],
)
def test_reasoning_is_not_the_answer(asker, server, message):
    server.respond = lambda body: message
    assert asker.one(server.base_url).value.verdict == "fail"
    assert server.calls == 1


def test_an_invalid_reply_is_asked_again_with_the_reason_and_replays(asker, server):
    server.respond = in_turn('{"verdict": "maybe"}', PASS, FAIL)

    def check(value):
        if value.verdict == "pass":
            raise ValueError("no citation")

    first = asker.one(server.base_url, check=check)
    assert (first.value.verdict, len(first.call_ids)) == ("fail", 3)
    assert "verdict: Input should be" in server.requests[1]["messages"][-1]["content"]
    assert "no citation" in server.requests[2]["messages"][-1]["content"]
    assert asker.one(server.base_url, check=check) == first
    assert server.calls == 3


@pytest.mark.parametrize(
    "reply",
    [
        "It passes.",
        completion(PASS, "content_filter"),
        completion({"content": None, "refusal": "No."}),
        completion({"content": None, "reasoning_content": PASS}),
    ],
)
def test_replies_that_never_become_valid_are_paid_again_only_on_request(asker, server, reply):
    server.respond = lambda body: reply
    failure = asker.one(server.base_url)
    assert isinstance(failure, CallError) and len(failure.call_ids) == 3
    server.respond = lambda body: FAIL
    assert "--ask-again" in str(asker.one(server.base_url))
    assert server.calls == 3
    again = asker.one(server.base_url, session={"ask_again": True})
    assert again.value.verdict == "fail"
    assert asker.one(server.base_url) == asker.one(server.base_url, session={"ask_again": True})
    assert server.calls == len(asker.ledger()) == 4


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_a_cut_off_reply_is_asked_again_with_more_room(asker, server, name):
    server.respond = lambda body: FAIL if body[name] > 9000 else completion(PASS[:-3], "length")
    assert asker.one(server.base_url, params={name: 3000}).value.verdict == "fail"
    assert [body[name] for body in server.requests] == [3000, 6000, 12000]
    assert "cut off" in asker.warnings[0]


def test_more_room_is_asked_for_under_the_name_that_the_endpoint_takes(asker, server):
    def respond(body):
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        return FAIL if "max_completion_tokens" in body else completion("", "length")

    server.respond = respond
    assert asker.one(server.base_url).value.verdict == "fail"


def test_a_reply_that_is_always_cut_off_is_an_error_even_if_it_parses(asker, server):
    server.respond = lambda body: completion(PASS, "length")
    assert "cut off" in str(asker.one(server.base_url))


def schema_in_prompt(body):
    return '"enum": ["pass", "fail"]' in body["messages"][-1]["content"]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "This response_format type is unavailable now"),
        error(400, "Bad request"),
        Raw(422, {"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs"}]}),
        error(500, "Failed to parse grammar"),
        error(404, "No endpoints found that support response_format"),
        completion(""),
        completion({"content": None}),
    ],
)
def test_the_schema_goes_in_the_prompt_when_response_format_fails(asker, server, refusal):
    def respond(body):
        return FAIL if "response_format" not in body and schema_in_prompt(body) else refusal

    server.respond = respond
    assert verdicts(asker.ask(server.base_url, questions(4), concurrency=1)) == ["fail"] * 4
    calls = server.calls
    assert verdicts(asker.ask(server.base_url, questions(4)[::-1])) == ["fail"] * 4
    assert server.calls == calls


@pytest.mark.parametrize("first_reply", ["", "Looks fine to me."])
def test_few_calls_are_wasted_on_learning_that_the_schema_is_not_followed(
    asker, server, first_reply
):
    server.respond = lambda body: FAIL if schema_in_prompt(body) else first_reply
    assert verdicts(asker.ask(server.base_url, questions(40), concurrency=2)) == ["fail"] * 40
    assert server.calls <= 46


def test_one_empty_reply_does_not_turn_off_response_format(asker, server):
    server.respond = in_turn("", FAIL)
    asker.ask(server.base_url, questions(6), concurrency=1)
    assert sum("response_format" not in body for body in server.requests) == 1


@pytest.mark.parametrize(
    ("usage", "tokens", "cost"),
    [
        (None, (None, None, None, None), None),
        ({"prompt_tokens": 100}, (100, None, None, None), None),
        ({"prompt_tokens": 0, "completion_tokens": 0}, (None, None, None, None), None),
        ({"prompt_tokens": None, "completion_tokens": "x"}, (None, None, None, None), None),
        (
            {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 150},
            (100, 50, None, None),
            (100 * 2 + 50 * 10) / 1e6,
        ),
        (
            {
                "prompt_tokens": 100,
                "completion_tokens": 30,
                "prompt_tokens_details": {"cached_tokens": 60},
                "completion_tokens_details": {"reasoning_tokens": 20},
            },
            (100, 30, 60, 20),
            (40 * 2 + 60 * 0.5 + 30 * 10) / 1e6,
        ),
    ],
)
def test_the_ledger_says_unknown_for_usage_that_is_missing(asker, server, usage, tokens, cost):
    server.respond = lambda body: completion(FAIL, usage=usage)
    price = {"input": 2, "output": 10, "cached_input": 0.5}
    assert asker.one(server.base_url, price=price).value.verdict == "fail"
    (row,) = asker.ledger()
    kinds = ("input", "output", "cached", "reasoning")
    assert tuple(row[f"{kind}_tokens"] for kind in kinds) == tokens
    assert row["cost_usd"] == pytest.approx(cost)
    assert row["counted_usd"] > 0


def test_a_cut_prompt_is_warned_about_once(asker, server):
    asker.one(server.base_url, "word " * 8000)
    assert asker.warnings == []
    server.respond = lambda body: completion(FAIL, usage={"prompt_tokens": 2048})
    asker.ask(server.base_url, ["long " * 8000, "text " * 8000])
    (warning,) = asker.warnings
    assert "cut the prompt" in warning and "2,048" in warning


@pytest.mark.parametrize(
    ("arguments", "read"),
    [
        ({"path": "a"}, {"path": "a"}),
        ('{"path": "a"}', {"path": "a"}),
        (json.dumps('{"path": "a"}'), {"path": "a"}),
        (r'{"text": "\beta"}', {"text": r"\beta"}),
        ("", {}),
        ('{"path": ', None),
        ("[1]", None),
    ],
)
def test_tool_calls_are_read_and_go_back_in_a_form_that_servers_take(
    asker, server, arguments, read
):
    signature = {"google": {"thought_signature": "s"}}
    call = {"function": {"name": "unheard_of", "arguments": arguments}, "extra_content": signature}
    server.respond = lambda body: {"content": None, "tool_calls": [call, call]}
    reply = asker.one(server.base_url, question("go", tools=(READ,)), schema=None).value
    first, second = reply.tool_calls
    assert (first.name, first.arguments) == ("unheard_of", read)
    assert first.id != second.id
    sent_back = reply.message["tool_calls"][0]
    assert json.loads(sent_back["function"]["arguments"]) == (read or {})
    assert (sent_back["id"], sent_back["extra_content"]) == (first.id, signature)


def test_logprobs_are_read_where_the_endpoint_has_them(asker, server):
    def respond(body):
        if asked(body) == "none" and "logprobs" in body:
            return error(400, "'logprobs' is not supported with this model.")
        token = {"token": "4", "logprob": -0.1, "top_logprobs": [{"token": "3", "logprob": -2.0}]}
        return completion("4", logprobs={"content": [token]} if "logprobs" in body else None)

    server.respond = respond
    having = asker.one(server.base_url, question("some", top_logprobs=5), schema=None)
    lacking = asker.one(server.base_url, question("none", top_logprobs=5), schema=None)
    assert having.value.logprobs == (("4", {"4": -0.1, "3": -2.0}),)
    assert (lacking.value.text, lacking.value.logprobs) == ("4", ())
