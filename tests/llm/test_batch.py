import json

import pytest

from rubric_assets.llm.batch_job import BatchJob
from tests.support.asking import FAIL, PASS, asked, in_turn, questions, verdicts
from tests.support.server import completion, error

NO_WAIT = {"wait_for_batches": False}
USAGE = {"prompt_tokens": 100, "completion_tokens": 900}


def ask(asker, server, count, **options):
    return asker.ask(server.base_url, questions(count), batch=True, **options)


def sizes(server):
    return [server.files[batch["input_file_id"]].count(b"\n") for batch in server.batches.values()]


def test_calls_go_in_one_batch_at_half_price_and_replay_without_it(asker, server):
    server.respond = lambda body: completion(PASS if asked(body) == "q1" else FAIL, usage=USAGE)
    answers = ask(asker, server, 3, price={"input": 10, "output": 20})
    assert verdicts(answers) == ["fail", "pass", "fail"] and sizes(server) == [3]
    line = json.loads(server.files["file-0"].splitlines()[0])
    assert (line["method"], line["url"]) == ("POST", "/v1/chat/completions")
    rows = [(row["cost_usd"], row["batch"], row["paper"]) for row in asker.ledger()]
    assert rows == [(pytest.approx(0.0095), True, "p")] * 3
    assert asker.ask(server.base_url, questions(3)) == answers and server.calls == 3


def test_a_restart_collects_the_batch_and_submits_only_what_is_new(asker, server):
    server.hold_batches = True
    for count in (3, 3, 5):
        assert set(verdicts(ask(asker, server, count, session=NO_WAIT))) == {"RepliesPendingError"}
    server.hold_batches = False
    assert verdicts(ask(asker, server, 5, session=NO_WAIT)) == ["pass"] * 5
    assert sizes(server) == [3, 2]


@pytest.mark.parametrize("unsaved", ["file_id", "batch_id"])
def test_a_death_while_submitting_never_makes_two_batches(asker, server, monkeypatch, unsaved):
    save = BatchJob._save

    def die_before_saving(job):
        if getattr(job, unsaved):
            raise RuntimeError("killed")
        save(job)

    with monkeypatch.context() as dying:
        dying.setattr(BatchJob, "_save", die_before_saving)
        assert set(verdicts(ask(asker, server, 3))) == {"RuntimeError"}
    assert verdicts(ask(asker, server, 3)) == ["pass"] * 3
    assert sizes(server) == [3]


def test_invalid_and_failed_lines_go_into_a_later_batch(asker, server):
    scripts = {
        "q0": in_turn(FAIL),
        "q1": in_turn("no JSON", FAIL),
        "q2": in_turn(error(500, "Oops"), FAIL),
        "q3": in_turn(error(400, "Filtered", code="content_filter")),
    }
    server.respond = lambda body: scripts[asked(body)](body)
    expected = ["fail", "fail", "fail", "CallError"]
    assert verdicts(ask(asker, server, 4)) == expected
    assert verdicts(ask(asker, server, 4, session=NO_WAIT)) == expected
    assert sum(sizes(server)) == 6
    scripts["q3"] = in_turn(FAIL)
    assert verdicts(ask(asker, server, 4, session={"ask_again": True})) == ["fail"] * 4


def test_runs_that_do_not_wait_come_to_an_end_despite_failing_lines(asker, server):
    def respond(body):
        if asked(body) == "q0":
            return error(500, "Oops")
        return error(400, "response_format is unknown") if "response_format" in body else FAIL

    server.respond = respond
    runs = [verdicts(ask(asker, server, 2, session=NO_WAIT)) for _ in range(5)]
    assert runs[-1] == ["CallError", "fail"]


def test_an_expired_batch_is_submitted_again_and_a_failed_one_stops_the_run(asker, server):
    server.hold_batches = True
    ask(asker, server, 2, session=NO_WAIT)
    server.batches["batch-0"]["status"] = "expired"
    ask(asker, server, 2, session=NO_WAIT)
    reason = {"data": [{"message": "The file is not valid"}]}
    server.batches["batch-1"] |= {"status": "failed", "errors": reason}
    assert "The file is not valid" in str(ask(asker, server, 2)[0])
    server.hold_batches = False
    assert verdicts(ask(asker, server, 2)) == ["pass"] * 2


def test_a_batch_that_the_provider_does_not_know_is_not_paid_again_silently(asker, server):
    ask(asker, server, 2, session=NO_WAIT)
    server.batches.clear()
    assert "if it is gone for good, delete" in str(ask(asker, server, 2)[0])
    assert not server.batches


@pytest.mark.parametrize("stated", ["Limit: 1,300 enqueued tokens.", ""])
@pytest.mark.parametrize("waits", [True, False])
def test_a_full_queue_gets_smaller_batches_one_after_another(asker, server, stated, waits):
    full = {"code": "token_limit_exceeded", "message": f"Enqueued token limit reached. {stated}"}

    def admit(batch):
        running = [each for each in server.batches.values() if each["status"] == "in_progress"]
        if sum(server.files[each["input_file_id"]].count(b"\n") for each in running) > 3:
            batch |= {"status": "failed", "errors": {"data": [full]}}

    server.on_batch = admit
    requests = [f"q{index}\n{'word ' * 300}" for index in range(8)]
    for _ in range(1 if waits else 8):
        answers = asker.ask(
            server.base_url, requests, batch=True, session={"wait_for_batches": waits}
        )
    assert verdicts(answers) == ["pass"] * 8 and server.calls == 8
    assert sizes(server) == [8, *([] if stated else [4]), 2, 2, 2, 2]


def test_a_batch_that_is_refused_on_chat_goes_to_responses(asker, server):
    server.respond = lambda body: FAIL if "input" in body else error(400, "Use /v1/responses")
    runs = [verdicts(ask(asker, server, 3, session=NO_WAIT)) for _ in range(3)]
    assert runs[-1] == ["fail"] * 3
    endpoints = [batch["endpoint"] for batch in server.batches.values()]
    assert endpoints == ["/v1/chat/completions", "/v1/responses"]


def test_an_endpoint_without_batches_says_so(asker, server):
    stop = asker.one(f"{server.base_url}/plain", batch=True)
    assert "remove `batch: true`" in str(stop)


@pytest.mark.parametrize("path", ["/plain", ""], ids=["refused", "deleted"])
def test_a_batch_that_came_to_nothing_frees_its_budget(asker, server, tmp_path, path):
    options = {"price": {"input": 10, "output": 20}, "session": NO_WAIT | {"budget_usd": 0.2}}
    server.hold_batches = True
    asker.one(server.base_url + path, batch=True, **options)
    for job in tmp_path.rglob("batches/*/*.json"):
        job.unlink()
    assert verdicts(asker.ask(server.base_url, questions(2), **options)) == ["pass"] * 2


def test_batches_keep_within_the_budget(asker, server):
    server.respond = lambda body: completion(FAIL, usage=USAGE)
    price = {"input": 2000, "output": 2000}  # A call costs $1 in a batch.
    assert "budget" in str(ask(asker, server, 30, price=price, session={"budget_usd": 12})[-1])
    assert server.calls in (10, 11, 12)
    assert (
        verdicts(ask(asker, server, 30, price=price, session={"budget_usd": 99})) == ["fail"] * 30
    )
    assert server.calls == 30
