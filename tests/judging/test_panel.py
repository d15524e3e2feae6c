import asyncio
import math

import pytest

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import CallError
from rubric_assets.llm.interface import Reply
from tests.judging.samples import (
    FAIL,
    MOMENTUM,
    PASS,
    REPOSITORY,
    ScriptedModel,
    checklist,
    judge_with,
    judged,
    many_files,
    word,
)

PAPER = Paper("p", "Momentum", (Section("1. Method", "We add momentum."),))


def by_repeat(*replies):
    def reply(request):
        if replies[request.repeat] is None:
            raise CallError("down")
        return replies[request.repeat]

    return ScriptedModel(reply)


@pytest.mark.parametrize(
    ("replies", "verdict", "agreement"),
    [
        ((PASS, FAIL, PASS), "pass", 2 / 3),
        ((PASS, FAIL), "fail", 0.5),
        ((None, PASS, PASS), "pass", 1),
        ((None, None), "error", None),
        ((PASS,), "pass", None),
    ],
)
def test_votes(replies, verdict, agreement):
    (judgment,) = judged(judge_with(by_repeat(*replies), repeats=len(replies)), checklist(MOMENTUM))
    assert (judgment.verdict, judgment.agreement) == (verdict, agreement)


def test_a_panel_votes():
    models = [
        ScriptedModel(reply, name) for name, reply in zip("abc", (FAIL, PASS, PASS), strict=True)
    ]
    (judgment,) = judged(judge_with(*models, panel=("b", "c")), checklist(MOMENTUM))
    assert (judgment.verdict, judgment.call_ids) == ("pass", ("a-1", "b-1", "c-1"))


@pytest.mark.parametrize(
    ("replies", "escalated"),
    [
        ((PASS, PASS), False),
        ((PASS, FAIL), True),
        (({**PASS, "doubtful": True},), True),
        (({"verdict": "pass"},), True),
        ((None,), True),
    ],
)
def test_only_doubtful_criteria_reach_the_stronger_model(replies, escalated):
    strong = ScriptedModel(FAIL, "strong")
    judge = judge_with(by_repeat(*replies), strong, repeats=len(replies), escalate_to="strong")
    (judgment,) = judged(judge, checklist(MOMENTUM))
    assert (judgment.escalated, len(strong.requests)) == (escalated, escalated)
    assert judgment.verdict == ("fail" if escalated else "pass")


@pytest.mark.parametrize(("more_evidence", "verdict"), [(True, "pass"), (False, "fail")])
def test_the_judge_may_ask_for_more_before_it_fails(more_evidence, verdict):
    def reply(request):
        seen = f"def {word(35)}" in request.messages[-1]["content"]
        return PASS if seen else {**FAIL, "missing": [word(35)]}

    judge = judge_with(ScriptedModel(reply), more_evidence=more_evidence)
    (judgment,) = judged(judge, checklist(word(1)), Repository("r", many_files(40)))
    assert (judgment.verdict, len(judgment.call_ids)) == (verdict, 1 + more_evidence)


def test_a_group_is_one_call_with_each_criterions_files_and_its_own_verdict():
    rubric, repository = checklist(word(21), word(22), word(23)), Repository("r", many_files(40))
    model = ScriptedModel({"criterion_3": FAIL, "criterion_1": PASS, "criterion_2": FAIL})
    judgments = judged(judge_with(model, grouped=True), rubric, repository)
    assert [judgment.verdict for judgment in judgments] == ["pass", "fail", "fail"]
    (prompt,) = model.prompts
    alone = str(judge_with(model).planned_calls(rubric, repository))
    assert all(path in prompt for path in repository.files if path in alone)


def rated(baseline, model, repository=REPOSITORY):
    return asyncio.run(judge_with(model).rate(baseline, repository, PAPER)).value


def test_a_rating_of_the_whole_repository_is_scaled_to_a_score():
    model = ScriptedModel({"rating": 4})
    assert rated("rating", model) == 0.75
    assert "We add momentum." in model.prompts[0]
    assert "momentum_step" in model.prompts[0]
    assert (rated("rating", model, Repository("empty", {})), len(model.requests)) == (0, 1)


def test_g_eval_weighs_ratings_by_their_probabilities():
    chances = {"4": 0.4, " 4": 0.1, "2": 0.3, "The": 0.2}
    logprobs = (("4", {token: math.log(chance) for token, chance in chances.items()}),)
    mean = (4 * 0.5 + 2 * 0.3) / 0.8
    model = ScriptedModel(Reply("4", {}, logprobs=logprobs))
    assert rated("g-eval", model) == pytest.approx((mean - 1) / 4)


def test_g_eval_samples_where_there_are_no_probabilities():
    model = ScriptedModel(lambda request: Reply("5" if request.repeat % 2 else "Rating: 1", {}))
    assert rated("g-eval", model) == 0.5
