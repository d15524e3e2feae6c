import asyncio

import pytest
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from pydantic import BaseModel, Field

from rubric_assets.llm.batch_job import BatchJob
from tests.support.asking import FAIL, about_one_repository, in_turn, questions, tool_loop, verdicts
from tests.support.sdk_types import fits
from tests.support.server import anthropic_message, error, schema_of

CLAUDE = {"provider": "anthropic"}
THOUGHT = {"type": "thinking", "thinking": "", "signature": "signed"}


def checked(*content, **fields):
    raw = anthropic_message(*content, **fields)
    Message.model_validate(raw.body)
    return raw


def use(name):
    return {"type": "tool_use", "id": name, "name": "read", "input": {"depth": 1}}


def marks(body):
    return ["cache_control" in turn["content"][-1] for turn in body["messages"]]


@pytest.fixture(autouse=True)
def requests_fit_the_sdk(server):
    yield
    for body in server.requests:
        assert fits(body, MessageCreateParamsNonStreaming), body


def test_a_structured_call_counts_the_cache_as_input(asker, server):
    class Rating(BaseModel):
        stars: int = Field(ge=1, le=5)

    usage = {
        "input_tokens": 10,
        "output_tokens": 20,
        "output_tokens_details": {"thinking_tokens": 7},
    }
    usage |= {"cache_read_input_tokens": 600, "cache_creation_input_tokens": 30}
    server.respond = lambda body: checked(THOUGHT, '{"stars": 4}', usage=usage)
    params = {"output_config": {"effort": "low"}}
    assert asker.one(server.base_url, schema=Rating, params=params, **CLAUDE).value.stars == 4
    (body,), (row,) = server.requests, asker.ledger()
    assert body["output_config"]["effort"] == "low"
    assert "maximum" not in schema_of(body)["properties"]["stars"]
    kinds = ("input", "cached", "cache_write", "output", "reasoning")
    assert [row[f"{kind}_tokens"] for kind in kinds] == [640, 600, 30, 20, 7]


def test_a_shared_prefix_is_written_once_and_then_read_by_all(asker, server):
    beside = []

    async def respond(body):
        await asyncio.sleep(0.05)
        beside.append(server.calls)
        return FAIL

    server.respond = respond
    assert verdicts(asker.ask(server.base_url, about_one_repository(4), **CLAUDE)) == ["fail"] * 4
    assert beside[0] == 1 and server.most_in_flight > 1
    assert [marks(body) for body in server.requests] == [[True, False, False]] * 4
    assert server.requests[0]["system"] == [{"type": "text", "text": "Judge."}]


def test_the_tool_loop_returns_thinking_and_caches_each_turn(asker, server):
    first = checked(THOUGHT, use("a"), use("b"), stop_reason="tool_use")
    server.respond = in_turn(first, checked(" ", use("c")), checked(use("d")), checked("Done."))
    assert tool_loop(asker, server.base_url, **CLAUDE).text == "Done."
    turns = server.requests[-1]["messages"]
    assert turns[1]["content"] == [THOUGHT, use("a"), use("b")] and turns[3]["content"] == [
        use("c")
    ]
    assert [block["tool_use_id"] for block in turns[2]["content"]] == ["a", "b"]
    assert marks(server.requests[-1]) == [1, 0, 0, 0, 1, 0, 1]


def test_thinking_that_is_refused_is_left_out(asker, server):
    refusal = error(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    server.respond = in_turn(checked(THOUGHT, use("a")), refusal, checked("Done."))
    assert tool_loop(asker, server.base_url, **CLAUDE).text == "Done."
    assert server.requests[-1]["messages"][1]["content"] == [use("a")]


def test_troubles_that_pass_are_met(asker, server):
    server.respond = in_turn(
        error(529, "Overloaded", type="overloaded_error"),
        error(400, "output_config.format: this model does not support it"),
        checked('{"verd', stop_reason="max_tokens"),
        FAIL,
    )
    assert verdicts([asker.one(server.base_url, **CLAUDE)]) == ["fail"]
    assert "JSON schema" in str(server.requests[2]["messages"]) and not schema_of(
        server.requests[2]
    )
    assert [body["max_tokens"] for body in server.requests[2:]] == [16_000, 32_000]


def test_a_refusal_is_no_verdict(asker, server):
    server.respond = lambda body: checked(FAIL, stop_reason="refusal")
    assert "the model refused" in str(asker.one(server.base_url, **CLAUDE))


def test_the_key_goes_only_where_the_user_sends_it(asker, server, monkeypatch):
    key = "sk-ant-0123456789"
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.base_url.removesuffix("/v1"))
    server.respond = lambda body: error(401, f"invalid key {key}", type="authentication_error")
    named, usual = asker.one(server.base_url, **CLAUDE), asker.one(None, **CLAUDE)
    assert [key in str(list(headers.values())) for headers in server.headers] == [False, True]
    assert "api_key_env" in str(named) and "Check ANTHROPIC_API_KEY" in str(usual)
    assert key not in str(usual)


def test_a_batch_is_collected_by_a_later_run_at_half_price(asker, server):
    options = CLAUDE | {"batch": True, "price": {"input": 1e6, "output": 1e6}}
    too_long = error(400, "prompt is too long", type="invalid_request_error")
    server.respond = in_turn(too_long, error(500, "Oops", type="api_error"), FAIL)
    waiting = asker.ask(
        server.base_url, questions(3), session={"wait_for_batches": False}, **options
    )
    assert set(verdicts(waiting)) == {"RepliesPendingError"}
    answers = asker.ask(server.base_url, questions(3), **options)
    assert verdicts(answers) == ["fail", "fail", "CallError"]
    assert [len(batch["requests"]) for batch in server.batches.values()] == [3, 1]
    assert [row["cost_usd"] for row in asker.ledger()] == [6.5, 6.5]


def test_a_death_while_submitting_never_makes_two_batches(asker, server, monkeypatch):
    save = BatchJob._save

    def die_before_saving(job):
        if job.batch_id:
            raise RuntimeError("killed")
        save(job)

    with monkeypatch.context() as dying:
        dying.setattr(BatchJob, "_save", die_before_saving)
        assert verdicts([asker.one(server.base_url, batch=True, **CLAUDE)]) == ["RuntimeError"]
    assert verdicts([asker.one(server.base_url, batch=True, **CLAUDE)]) == ["pass"]
    assert len(server.batches) == 1
