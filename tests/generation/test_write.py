import asyncio
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.reading import read_paper
from rubric_assets.errors import CallError, InputError
from rubric_assets.generation import write as writing
from rubric_assets.generation.example import default_example
from rubric_assets.generation.extract import extract
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.passages import cut
from rubric_assets.generation.skill import distil
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.llm.tokens import estimate_tokens, request_tokens
from rubric_assets.options import defaults_of
from tests.support import writer
from tests.support.shared import DATA, needs_shared

WITH_MODEL = [
    name for name, setting in SETTINGS.items() if setting.writer in ("direct", "scaffold")
]


def checklist(importance, text="The agent breaks ties at random."):
    return json.dumps({"criteria": [{"text": text, "importance": importance}]})


@pytest.mark.parametrize("name", WITH_MODEL)
def test_a_setting_shows_its_own_ingredients_only(write, paper, name):
    written, requests = write(paper, name)
    sent, setting = json.dumps(requests), SETTINGS[name]
    assert ("bootstrap sample" in sent or "example.json" in sent) == setting.example
    assert ("Begin with the tables." in sent) == setting.skill
    assert bool(written.transcript) == ("tools" in requests[0]) == setting.scaffold
    assert len(written.call_ids) == len(requests)
    assert not written.by_passages


@pytest.mark.parametrize("name", ["direct", "example", "skill"])
def test_a_long_paper_is_read_whole_within_the_context(write, long_paper, name):
    written, requests = write(long_paper, name, context_tokens=2400)
    sent = json.dumps(requests)
    assert len(set(re.findall(r"marker\d+x\d+z", sent))) == 120
    assert written.by_passages
    assert "Use the validation split." in sent
    assert "judge's eyes" not in sent
    sizes = [request_tokens(Request(body["messages"], body.get("tools", ()))) for body in requests]
    assert max(sizes) <= 2400 * 3 / 4


def test_a_context_with_no_room_for_the_paper_is_refused(write, paper):
    with pytest.raises(CallError, match="raise `context_tokens`"):
        write(paper, "direct", context_tokens=400)


@given(st.text(alphabet="ab #|`\n.é字", max_size=400), st.integers(4, 40))
def test_cutting_loses_nothing(text, tokens):
    pieces = cut(text, tokens)
    assert "".join(pieces) == text
    assert all(estimate_tokens(piece) <= tokens for piece in pieces)


@pytest.mark.parametrize("importance", [0, 6, 3.5, "high", None, True])
def test_a_bad_importance_is_asked_again(write, paper, importance):
    replies = iter([checklist(importance), checklist(2)])
    written, requests = write(paper, "direct", lambda body: next(replies))
    assert [criterion.weight for criterion in written.rubric.criteria] == [2]
    assert len(requests) == 2


@pytest.mark.parametrize("reply", [checklist(7), checklist(3, " "), '{"criteria": []}'])
def test_no_rubric_comes_of_replies_that_stay_bad(write, paper, reply):
    with pytest.raises(CallError):
        write(paper, "direct", lambda body: reply)


def test_one_failed_passage_fails_the_rubric(write, long_paper):
    def respond(body):
        return "No." if "marker1x20z" in json.dumps(body) else writer.respond(body)

    with pytest.raises(CallError):
        write(long_paper, "direct", respond, context_tokens=2400)


def test_each_repeat_is_paid_once(with_model, paper):
    async def work(model):
        for repeat in (0, 1, 2, 0, 1, 2):
            await writing.generate_rubric(
                paper, SETTINGS["direct"], model, GenerateOptions(), repeat=repeat
            )

    assert len(with_model(work)[1]) == 3


def test_the_skill_is_distilled_from_the_run_within_the_context(write, with_model, long_paper):
    written, _ = write(long_paper, "scaffold", context_tokens=2400)
    skill, (request,) = with_model(lambda m: distil(m, written.transcript), context_tokens=2000)
    assert skill.value.startswith("1. Read every section.\n2. ")
    assert "read_file" in request["messages"][0]["content"]
    assert request_tokens(Request(request["messages"])) < 1500


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("whole", {"direct", "example"}),
        ("example", {"example"}),
        ("agent", {"scaffold", "skill"}),
        ("skill", {"skill"}),
        ("local_task", set()),
        ("distil", set()),
    ],
)
def test_editing_a_prompt_changes_only_what_uses_it(monkeypatch, edited, stale):
    def digests():
        return {
            (name, writing.writing_method(SETTINGS[name], ModelConfig(model="m")))
            for name in ("extract", "direct", "example", "scaffold", "skill")
        }

    before, template = digests(), writing.template
    monkeypatch.setattr(writing, "template", lambda name: template(name) + "!" * (name == edited))
    assert {name for name, _ in digests() - before} == stale


@pytest.mark.parametrize("name", ["direct", "example", "skill"])
@pytest.mark.parametrize("context", [2400, 128_000])
def test_the_estimate_holds_what_is_then_used(write, long_paper, name, context):
    _, requests = write(long_paper, name, context_tokens=context)
    config = ModelConfig(model="m", context_tokens=context)
    planned = writing.estimate(
        long_paper,
        SETTINGS[name],
        config,
        GenerateOptions(),
        default_example(),
        "Begin with the tables.",
    )
    used = sum(len(json.dumps(body, separators=(",", ":"))) for body in requests) / 4
    assert planned.calls.low <= len(requests) <= planned.calls.high
    assert 0.8 * planned.input_tokens.low <= used <= 1.2 * planned.input_tokens.high


def test_the_floor_quotes_what_was_built_run_and_found(paper):
    found = {criterion.text: criterion.category for criterion in extract(paper).criteria}
    assert all(text in paper.text for text in found)
    assert found["We update each estimate as a running mean."] == "Code Development"
    assert found["The optimistic agent has lower regret than both baselines."] == "Result Analysis"
    assert "Code Execution" in found.values()


def test_the_floor_needs_no_english_and_no_headings():
    text = "我们用随机梯度下降法训练这个深层卷积神经网络。"
    text += "实验结果表明新方法的准确率高于所有的基线方法。"
    assert len(extract(Paper("p", "题目", (Section("", text),))).criteria) == 2


def test_a_paper_with_no_text_is_refused(paper):
    blank = replace(paper, sections=(Section("1. Method", " "),))
    with pytest.raises(InputError, match="no text"):
        asyncio.run(writing.generate_rubric(blank, SETTINGS["extract"], None, GenerateOptions()))


@needs_shared
def test_the_floor_of_a_real_paper_has_every_kind_of_criterion():
    criteria = extract(read_paper(DATA / "paperbench" / "papers" / "rice")).criteria
    assert 40 <= len(criteria) <= 80
    assert len({criterion.category for criterion in criteria}) == 3


@pytest.mark.parametrize("name", ["direct", "scaffold", "grounded"])
@pytest.mark.parametrize("version", [1, 2])
def test_what_was_not_read_is_told_from_version_2(write, paper, name, version):
    with defaults_of(version):
        _, requests = write(replace(paper, unread=("Table 9 is an image.",)), name)
    assert ("Table 9 is an image." in json.dumps(requests[0])) == (version == 2)
