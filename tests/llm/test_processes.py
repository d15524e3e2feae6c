"""Limits and the store, with several real processes."""

import asyncio
import multiprocessing
import threading
from collections import Counter

import pytest

from tests.support.asking import FAIL, Asker, asked, question, questions, verdicts
from tests.support.server import completion

# One import of the libraries serves all the processes.
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["openai", "aiohttp", "tests.support.asking"])


@pytest.fixture
def start(asker, server):
    processes = []

    def start(texts, **options):
        ask = Asker(asker.responses).ask
        processes.append(CONTEXT.Process(target=ask, args=(server.base_url, texts), kwargs=options))
        processes[-1].start()
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.join()


def in_two_processes(start, texts, **options):
    for process in [start(part, **options) for part in texts]:
        process.join()
        assert process.exitcode == 0


def test_concurrency_holds_and_shared_requests_are_paid_once(server, start):
    server.latency = 0.1
    in_two_processes(start, [questions(30), questions(30)[::-1]], concurrency=4)
    assert (server.calls, server.most_in_flight) == (30, 4)


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 600_000}])
def test_limits_for_a_minute_hold(server, start, limit):
    texts = [question(text, reply_tokens=1000) for text in questions(16)]
    in_two_processes(start, [texts[:8], texts[8:]], **limit)
    # Ten a second is 1.5 s in all, less what the first call waited to connect; alone, 0.7 s.
    assert server.calls == 16 and server.times[-1] - server.times[0] > 0.9


def test_the_budget_holds(server, start):
    server.respond = lambda body: completion(
        FAIL, usage={"prompt_tokens": 1, "completion_tokens": 999}
    )
    server.latency = 0.05
    options = {"price": {"input": 1000, "output": 1000}, "session": {"budget_usd": 12}}
    in_two_processes(start, [questions(40)[:20], questions(40)[20:]], **options)
    assert server.calls in (10, 11, 12)


def test_after_a_kill_only_the_calls_in_flight_are_repeated(asker, server, start):
    stuck = threading.Event()

    async def respond(body):
        if 10 < server.calls <= 14:
            if server.calls == 14:
                stuck.set()
            await asyncio.sleep(60)
        return FAIL

    server.respond = respond
    process = start(questions(30), concurrency=4)
    assert stuck.wait(120)
    process.kill()
    process.join()
    assert len(asker.ledger()) == 10
    assert verdicts(asker.ask(server.base_url, questions(30), concurrency=4)) == ["fail"] * 30
    assert Counter(Counter(map(asked, server.requests)).values()) == {1: 26, 2: 4}
    assert len(asker.ledger()) == 30
