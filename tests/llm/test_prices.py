"""List prices, against the library's own arithmetic and worked examples."""

import genai_prices
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.llm.config import ModelConfig
from rubric_assets.options import defaults_of
from tests.support.asking import PASS, questions, verdicts
from tests.support.server import completion

LOOPBACK = "http://127.0.0.1:8000/v1"
TOKENS = st.integers(0, 200_000)


def listed(model, plain, output, read=0, written=0, **context):
    usage = genai_prices.Usage(
        input_tokens=plain + read + written,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    return float(genai_prices.calc_price(usage, model, price_context=context).total_price)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(["gpt-5.4", "gpt-6-sol", "claude-sonnet-4-5", "claude-haiku-5-5"]),
    st.sampled_from([{}, {"service_tier": "flex"}]),
    *[TOKENS] * 4,
)
def test_a_call_costs_what_the_library_says(model, params, plain, output, read, written):
    config = ModelConfig(model=model, params=params)
    ours = config.cost(plain + read + written, output, read, written, one_call=True)
    assert ours == pytest.approx(listed(model, plain, output, read, written, **params))


def test_many_short_prompts_do_not_pay_the_rate_of_a_long_one():
    assert ModelConfig(model="gpt-5.4").cost(10**6, 0) == pytest.approx(
        1000 * listed("gpt-5.4", 1000, 0)
    )


@pytest.mark.parametrize("model", ["my-model", "gpt-oss-120b", "deepseek-chat", "mistral-7b"])
def test_what_anyone_can_host_has_no_price_at_an_unknown_address(model, monkeypatch):
    assert ModelConfig(model=model, base_url=LOOPBACK).cost(1, 1) is None
    monkeypatch.setenv("OPENAI_BASE_URL", LOOPBACK)
    assert ModelConfig(model=model).price_source is None


def test_a_version_1_spec_has_only_the_prices_that_it_gives():
    with defaults_of(1):
        assert ModelConfig(model="gpt-5.4").cost(1, 1) is None


@pytest.fixture
def caching(server):
    details = {"cached_tokens": 600, "cache_write_tokens": 300}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": details}
    server.respond = lambda body: completion(PASS, usage=usage)
    return server


def test_the_specs_price_wins_and_the_ledger_says_which_was_used(asker, caching):
    price = {"input": 10, "output": 100, "cached_input": 1, "cache_write": 20}
    asker.one(caching.base_url, "a", model="claude-sonnet-5", price=price)
    asker.one(caching.base_url, "b", model="claude-sonnet-5")
    own, library = asker.ledger()
    assert (own["price_source"], own["cache_write_tokens"]) == ("spec", 300)
    assert own["cost_usd"] == pytest.approx((1000 + 1000 + 600 + 6000) / 1e6)
    assert library["price_source"].startswith("genai-prices")
    assert library["cost_usd"] == pytest.approx(listed("claude-sonnet-5", 100, 10, 600, 300))


def test_a_budget_holds_at_list_prices(asker, caching):
    session = {"budget_usd": 0.03}
    answers = asker.ask(caching.base_url, questions(40), model="claude-sonnet-5", session=session)
    assert set(verdicts(answers)) == {"pass", "StopRunError"}
    assert 0.01 < sum(row["cost_usd"] for row in asker.ledger()) <= 0.03


@pytest.fixture
def generate(rubrics, server, tmp_path):
    (tmp_path / "paper.md").write_text("# A paper\n\n## Method\n\nWe train a network with Adam.\n")
    rubric = '{"criteria": [{"text": "It trains with Adam.", "importance": 3}]}'
    usage = {"prompt_tokens": 100, "completion_tokens": 100_000}
    server.respond = lambda body: completion(rubric, usage=usage)
    return lambda *flags: rubrics("generate", "paper.md", "--base-url", server.base_url, *flags)


def test_a_commands_budget_counts_only_what_that_command_spends(generate, server):
    stopped = generate("--model", "claude-sonnet-5", "--budget", "0.0001")
    assert stopped.exit_code == 1 and "Raise --budget" in stopped.stderr and server.calls == 0
    for seed in ("seed=1", "seed=2"):  # Each costs a dollar.
        done = generate("--model", "claude-sonnet-5", "--budget", "$1.40", "--param", seed)
        assert done.exit_code == 0, done.stderr


@pytest.mark.parametrize(("budget", "words"), [("nan", "in dollars"), ("1", "no list price")])
def test_a_budget_that_cannot_hold_is_refused_before_any_call(generate, server, budget, words):
    assert words in generate("--model", "mine", "--budget", budget).stderr and server.calls == 0
