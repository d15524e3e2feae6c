import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.llm.budget import Budget, CostQuote
from rubric_assets.llm.journal import Journal
from rubric_assets.llm.store import ResponseStore
from tests.support.asking import FAIL, questions, verdicts
from tests.support.server import completion

PRICE = {"input": 1000, "output": 1000}  # A token costs $0.001.


def costing(output_tokens):
    usage = {"prompt_tokens": 50, "completion_tokens": output_tokens - 50}
    return lambda body: completion(FAIL, usage=usage)


def ask(asker, server, count, budget_usd, experiment="study", **config):
    session = {"budget_usd": budget_usd, "experiment": experiment}
    texts = [f"{experiment} {text}" for text in questions(count)]
    return asker.ask(server.base_url, texts, session=session, concurrency=30, price=PRICE, **config)


@pytest.mark.parametrize("tokens", [100, 1000, 5000])
def test_the_budget_holds_however_wrong_the_estimate_and_raising_it_resumes(asker, server, tokens):
    server.respond, server.latency = costing(tokens), 0.01
    budget = 20.5 * tokens / 1000
    stop = ask(asker, server, 30, budget)[-1]
    assert "Raise budget_usd" in str(stop)
    spent = sum(row["cost_usd"] for row in asker.ledger())
    assert budget - 1.25 * max(1.1, tokens / 1000) < spent <= budget
    calls = server.calls
    ask(asker, server, 30, budget)
    assert server.calls == calls
    assert verdicts(ask(asker, server, 30, 1000)) == ["fail"] * 30
    assert server.calls == 30


def test_a_limit_on_output_lets_calls_run_side_by_side_from_the_start(asker, server):
    server.respond, server.latency = costing(100), 0.2
    assert verdicts(ask(asker, server, 10, 5, params={"max_tokens": 100})) == ["fail"] * 10
    assert server.most_in_flight == 10


def test_calls_without_usage_still_use_up_the_budget(asker, server):
    server.respond = lambda body: completion(FAIL)
    assert "StopRunError" in verdicts(ask(asker, server, 30, 10))
    assert 0 < server.calls < 10


def test_a_budget_of_nothing_pays_nothing_but_replays(asker, server):
    ask(asker, server, 1, None)
    assert verdicts(ask(asker, server, 2, 0)) == ["pass", "StopRunError"]
    assert server.calls == 1


def test_each_experiment_has_its_own_budget(asker, server):
    server.respond = costing(1000)
    ask(asker, server, 10, None, "first")
    assert verdicts(ask(asker, server, 3, 5, "second")) == ["fail"] * 3


def test_what_was_spent_outlives_the_journal(asker, server, monkeypatch):
    monkeypatch.setattr("rubric_assets.llm.journal._RENEW_AFTER_BYTES", 300)
    server.respond = costing(1000)
    ask(asker, server, 10, None)
    assert (asker.responses / "live" / "journal.v1").stat().st_size < 1000
    assert "$10.0000 is spent" in str(ask(asker, server, 11, 10)[-1])
    shutil.rmtree(asker.responses / "live")
    assert "$10.0000 is spent" in str(ask(asker, server, 11, 10)[-1])


def test_a_model_without_a_price_runs_with_a_warning(asker, server):
    answers = asker.ask(server.base_url, questions(2), session={"budget_usd": 0})
    assert verdicts(answers) == ["pass"] * 2
    assert asker.warnings == ["m has no price, so budget_usd does not limit it"]


@given(st.floats(0, 50), st.lists(st.tuples(st.floats(0, 9), st.floats(0, 30)), max_size=9))
def test_holds_cover_their_estimates_and_never_pass_the_limit(tmp_path_factory, limit, costs):
    budget = Budget(Journal(ResponseStore(tmp_path_factory.getbasetemp())), "study", limit)
    amounts = budget.to_hold([CostQuote("kind", *pair) for pair in costs])
    assert sum(amounts) <= limit + 1e-9
    assert all(amount >= estimate for amount, (estimate, _) in zip(amounts, costs, strict=False))
