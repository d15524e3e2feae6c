"""Errors from an endpoint, and keys."""

import asyncio
import time
from email.utils import formatdate

import pytest

from rubric_assets.errors import CallError, StopRunError
from tests.support.asking import FAIL, PASS, asked, in_turn, questions, verdicts
from tests.support.server import LoopbackServer, Raw, completion, error

KEY = "test-key-0123456789"
ONE_REQUEST = [
    error(500, "Internal error"),
    Raw(502, "<html>Bad gateway</html>"),
    Raw(200, "<html>Sign in</html>"),
    Raw(200, {"choices": []}),
    Raw(200, {"error": {"code": 502, "message": "Upstream is down"}}),
    completion(PASS, "error"),
    error(400, "The response was filtered", code="content_filter"),
    error(403, "Your input was flagged by moderation"),
    error(400, "This model's maximum context length is 8192 tokens."),
    error(429, "Request too large for m on tokens per min (TPM)"),
    error(403, "Blocked by a firewall rule"),
    error(400, "Something odd"),
]


@pytest.mark.parametrize("failure", ONE_REQUEST)
def test_one_failing_request_is_an_error_and_the_others_go_on(asker, server, failure):
    server.respond = lambda body: failure if asked(body) == "q1" else FAIL
    expected = ["fail", "CallError", "fail"]
    assert verdicts(asker.ask(server.base_url, questions(3), concurrency=1)) == expected
    assert server.calls <= 6
    assert verdicts(asker.ask(server.base_url, questions(3))) == expected
    assert verdicts(asker.ask(server.base_url, questions(3), session={"offline": True})) == expected
    server.respond, calls = (lambda body: FAIL), server.calls
    assert verdicts(asker.ask(server.base_url, questions(3))) == ["fail"] * 3
    assert server.calls == calls + 1


def test_a_passing_failure_is_tried_again_and_counted(asker, server):
    server.respond = in_turn(error(503, "Loading model"), error(529, "Overloaded"), FAIL)
    assert asker.one(server.base_url).value.verdict == "fail"
    assert [row["attempts"] for row in asker.ledger()] == [3]


@pytest.mark.parametrize(
    ("refusal", "words"),
    [
        (error(401, "Incorrect API key provided"), "api_key_env"),
        (error(400, "API key not valid. Please pass a valid API key."), "key was refused"),
        (error(403, "Project does not have access"), "Access was refused"),
        (error(402, "Insufficient credits"), "quota is exhausted"),
        (error(400, "Your credit balance is too low"), "quota is exhausted"),
        (error(429, "Check your plan", code="insufficient_quota"), "quota is exhausted"),
        (error(429, "Slow down", {"Retry-After": "86400"}), "86,400 s"),
        (error(429, "Later", {"Retry-After": formatdate(time.time() + 9e4, usegmt=True)}), "wait"),
        (error(429, "Rate limit reached. Please try again in 7h12m0s."), "25,920 s"),
        (error(429, "Please retry after 86400 seconds."), "86,400 s"),
        (error(404, "The model `m` does not exist."), "model's name"),
        (error(400, "m is not a valid model ID"), "model's name"),
        (Raw(404, "404 page not found"), "/v1"),
    ],
)
def test_what_would_fail_every_call_stops_the_run_and_a_rerun_resumes(
    asker, server, refusal, words
):
    server.respond = lambda body: refusal
    answers = asker.ask(server.base_url, questions(30), concurrency=2)
    assert set(verdicts(answers)) == {"StopRunError"}
    assert words in str(answers[-1])
    assert server.calls <= 2
    server.respond = lambda body: FAIL
    assert asker.one(server.base_url, "q0").value.verdict == "fail"


@pytest.mark.parametrize(
    ("params", "message", "fix"),
    [
        (
            {"max_tokens": 99},
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "Rename max_tokens to max_completion_tokens",
        ),
        ({"temperature": 0}, "'temperature' does not support 0", "Remove temperature from"),
        (
            {"temperature": 0, "top_p": 0.9},
            "`temperature` and `top_p` cannot both be specified",
            "Remove temperature or top_p",
        ),
    ],
)
def test_a_refused_parameter_is_named_with_its_fix(asker, server, params, message, fix):
    server.respond = lambda body: error(400, message)
    stop = asker.one(server.base_url, params=params)
    assert isinstance(stop, StopRunError) and fix in str(stop)
    assert server.calls == 1


def test_a_server_that_is_not_there_stops_the_run(asker):
    with LoopbackServer() as closed:
        pass
    answers = asker.ask(closed.base_url, questions(100))
    assert set(verdicts(answers)) == {"StopRunError"}
    assert "cannot connect" in str(answers[0]) and closed.base_url in str(answers[0])


def test_failing_everything_stops_the_run_but_known_failures_do_not(asker, server):
    server.respond = lambda body: error(400, "filtered", code="content_filter")
    assert "in a row" in str(asker.ask(server.base_url, questions(500), concurrency=1)[-1])
    assert server.calls == 25
    assert set(verdicts(asker.ask(server.base_url, questions(40)))) == {"CallError"}


def test_a_reply_that_takes_too_long_is_an_error(asker, server):
    server.latency = 0.5
    failure = asker.one(server.base_url, timeout_s=0.05)
    assert isinstance(failure, CallError) and "timeout_s" in str(failure)


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Slow down", {"Retry-After": "0.2"}),
        error(429, "Slow down", {"retry-after-ms": "200", "Retry-After": "1"}),
        error(429, "You exceeded your current quota. Please retry in 0.2s."),
    ],
)
def test_a_short_retry_after_is_waited_out_by_everyone(asker, server, refusal):
    server.respond = in_turn(refusal, FAIL)
    assert verdicts(asker.ask(server.base_url, questions(3), concurrency=1)) == ["fail"] * 3
    assert server.times[1] - server.times[0] >= 0.19


def test_calls_slow_down_to_what_the_endpoint_takes(asker, server):
    async def respond(body):
        if server.in_flight > 3:
            return error(429, "Too many at once", {"Retry-After": "0"})
        await asyncio.sleep(0.01)
        return FAIL

    server.respond = respond
    assert verdicts(asker.ask(server.base_url, questions(60), concurrency=16)) == ["fail"] * 60
    assert server.calls < 150


def test_the_usual_key_goes_only_where_it_is_meant_to(asker, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    asker.one(server.base_url, "a spec's address")
    assert KEY not in str(server.headers[0]) and "org-private" not in str(server.headers[0])
    asker.one(server.base_url, "named", api_key_env="OPENAI_API_KEY")
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    asker.one(None, "the user's own address")
    assert [headers["Authorization"] for headers in server.headers[1:]] == [f"Bearer {KEY}"] * 2


def test_an_echoed_key_is_neither_shown_nor_stored(asker, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    server.respond = in_turn(completion(FAIL, echo=KEY), error(500, f"Bad {KEY}"))
    answers = asker.ask(server.base_url, questions(2), api_key_env="MY_KEY", concurrency=1)
    assert verdicts(answers) == ["fail", "CallError"] and KEY not in str(answers)
    files = [path for path in asker.responses.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)


def test_a_named_key_that_is_not_set_matters_only_if_the_server_wants_one(asker, server):
    assert asker.one(server.base_url, api_key_env="UNSET_KEY").value.verdict == "pass"
    server.respond = lambda body: error(401, "Unauthorized")
    assert "Set UNSET_KEY" in str(asker.one(server.base_url, "other", api_key_env="UNSET_KEY"))


def test_an_address_may_carry_a_query_and_the_whole_path(asker, server):
    address = f"{server.base_url}/chat/completions?api-version=preview"
    assert asker.one(address).value.verdict == "pass"
    assert asker.ledger()[0]["endpoint"] == server.base_url
