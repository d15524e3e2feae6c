"""The sample behind `covered`, its interval, and the command."""

import json
import random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.covering.asking import DemandReadings, questions
from rubric_assets.covering.sampling import estimate_share, sample
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.reading import read_rubric
from tests.support import reader
from tests.support.embedder import WordEmbedder
from tests.support.shared import DATA, needs_shared


def weighing(weights):
    criteria = (Criterion(f"c{n}", f"Step {n} is taken.", w) for n, w in enumerate(weights))
    return Rubric(tuple(criteria), "points")


@given(st.lists(st.integers(-3, 1000), max_size=40), st.integers(2, 12))
def test_a_sample_stands_for_all_of_the_weight(weights, size):
    weights = [1, *weights]
    drawn = sample(weighing(weights), size)
    assert len(drawn) <= size
    assert sum(each.stands_for for each in drawn) == pytest.approx(1)
    if sum(map(bool, weights)) <= size:
        total = sum(map(abs, weights))
        assert [d.stands_for for d in drawn] == pytest.approx(
            [abs(w) / total for w in weights if w]
        )


def test_the_estimate_is_unbiased_and_its_interval_holds_the_truth():
    chance = random.Random(0)
    weights = [round(chance.lognormvariate(3, 1.5)) + 1 for _ in range(150)]
    yes = {f"c{n}": chance.random() < 0.7 for n in range(150)}
    truth = sum(w for w, said in zip(weights, yes.values(), strict=True) if said) / sum(weights)
    found = [
        estimate_share([(d, yes[d.criterion_id]) for d in sample(weighing(weights), 30, seed)])
        for seed in range(150)
    ]
    assert fmean(share.value for share in found) == pytest.approx(truth, abs=0.012)
    assert fmean(share.low <= truth <= share.high for share in found) >= 0.94


@needs_shared
@pytest.mark.parametrize("context", [8000, 128_000])
def test_the_largest_reference_takes_under_150000_tokens(context):
    pinn = read_rubric(DATA / "paperbench/papers/pinn/rubric.json")
    asked = questions(pinn, pinn, ModelConfig(model="m", context_tokens=context), 80)
    sizes = [request_tokens(q.request, DemandReadings) + q.request.reply_tokens for q in asked]
    assert max(sizes) < context and sum(sizes) < 150_000
    assert all(d.criterion_id in q.shown.values() for q in asked[:1] for d in q.demands[:1])


def test_compare_asks_again_for_a_reading_that_is_missing(rubrics, endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
    (tmp_path / "ours.csv").write_text("text,points\nIt restarts.,1\nIt sings.,3\n")
    (tmp_path / "theirs.csv").write_text("text,points\nIt restarts.,3\nIt plots.,2\n")
    endpoint.respond = lambda body: (
        reader.respond(body) if len(body["messages"]) > 2 else '{"readings": []}'
    )
    model = ("--model", "m", "--base-url", endpoint.base_url)
    found = json.loads(rubrics("compare", "ours.csv", "theirs.csv", *model, "--json").stdout)
    assert [found[k] for k in ("covered_low", "covered", "covered_high")] == [3 / 5] * 3
    assert found["supported"] == 1 / 4
    assert [r["text"] for r in found["readings"] if not r["noticed"]] == ["It plots.", "It sings."]
    assert "It plots." in rubrics("compare", "ours.csv", "theirs.csv", *model, "--matches").stdout
    assert endpoint.calls == 4
