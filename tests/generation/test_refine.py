import asyncio
import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.generation.extract import extract
from rubric_assets.generation.merging import merged
from rubric_assets.generation.refine import refine
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.validation import validate
from tests.support.embedder import WordEmbedder

FAULTY = (
    "The agent pulls the arm with the highest estimate.",
    "The agent pulls the arm with the highest estimate.",
    "The bandit has five Bernoulli arms.",
    "Each estimate is a running mean.",
    "Every arm starts with 10 imagined pulls.",
    "The epsilon-greedy agent pulls a random arm with probability 0.35.",
    "The code is clean and elegant.",
    "Convolutional layers segment satellite photographs.",
)


def checklist(texts):
    return Rubric(tuple(Criterion(f"c{n}", t, 5, "Code Development") for n, t in enumerate(texts)))


def refined(paper, texts):
    return asyncio.run(refine(paper, checklist(texts), None, WordEmbedder())).rubric


def test_each_fault_is_repaired_without_a_model(paper):
    criteria = refined(paper, FAULTY).criteria
    code = [c for c in criteria if c.category == "Code Development"]
    assert [criterion.text for criterion in code] == list(FAULTY[1:5])
    assert sorted(criterion.weight for criterion in code) == [2, 3, 3, 4]
    assert any("lower regret than both baselines" in c.text for c in criteria if c not in code)


def test_criteria_that_differ_in_one_place_become_a_list():
    texts = [
        f"The agent is trained for a long time on {name} with PPO."
        for name in ("Ant", "Hopper", "Walker")
    ]
    (criterion,) = merged(checklist(texts).criteria, WordEmbedder())
    assert (
        criterion.text == "The agent is trained for a long time on Ant, Hopper and Walker with PPO."
    )


@settings(max_examples=15)
@given(st.lists(st.sampled_from(FAULTY), min_size=1, max_size=8))
def test_the_outcome_is_always_a_valid_checklist(paper, texts):
    rubric = refined(paper, texts)
    validate(rubric, "refined")
    assert len({criterion.text for criterion in rubric.criteria}) == len(rubric.criteria)


def test_a_model_sees_the_draft_and_the_findings_and_is_checked_in_turn(with_model, paper):
    texts = ["Ties are broken at random by the agent.", "The agent runs for 777 pulls."]
    reply = json.dumps({"criteria": [{"text": text, "importance": 5} for text in texts]})
    written, (request,) = with_model(
        lambda model: refine(paper, checklist(FAULTY), model, WordEmbedder()), lambda body: reply
    )
    assert "0.35 appears nowhere in the paper" in request["messages"][1]["content"]
    assert [c.text for c in written.rubric.criteria if c.text in texts] == texts[:1]
    assert len(written.call_ids) == 1


def test_a_long_paper_is_revised_part_by_part(with_model, long_paper):
    draft = extract(long_paper)
    written, requests = with_model(
        lambda model: refine(long_paper, draft, model, WordEmbedder()), context_tokens=2400
    )
    sent = json.dumps(requests)
    assert written.by_passages
    assert len(set(re.findall(r"marker\d+x\d+z", sent))) == 120
    assert all(f"{criterion.id} (" in sent for criterion in draft.criteria)
