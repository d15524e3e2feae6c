"""The small model's settings, with a stand-in that takes any choice that the schema allows."""

import asyncio
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubric_assets.generation.example import default_example
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.passages import PaperPart
from rubric_assets.generation.stepwise import OneCriterion, held_to
from rubric_assets.generation.write import estimate, generate_rubric
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Answer
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.rubric.own_categories import OwnCategory


class AnyChoice:
    config = ModelConfig(model="small", provider="local")

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sent = []

    async def structured(self, request, schema, check=None):
        self.sent.append(request.messages)
        return Answer(schema.model_validate(self.choose(reply_schema(schema))), ("call",))

    def choose(self, schema):
        if "anyOf" in schema:
            return self.choose(self.random.choice(schema["anyOf"]))
        if "enum" in schema:
            return self.random.choice(schema["enum"])
        if "properties" in schema:
            return {name: self.choose(part) for name, part in schema["properties"].items()}
        opening, words = re.match(r"\^(.*?)\( \((.*?)\)", schema["pattern"]).groups()
        chosen = self.random.choices(words.replace("\\", "").split("|"), k=4)
        return f"{opening} {' '.join(chosen)}."


def write(paper, name, model, **given):
    given |= {"example": default_example(), "skill": "Begin with the tables."}
    return asyncio.run(generate_rubric(paper, SETTINGS[name], model, GenerateOptions(), **given))


@settings(max_examples=10)
@given(st.integers())
def test_whatever_it_chooses_the_loop_reads_all_and_ends_in_a_rubric(long_paper, seed):
    model = AnyChoice(seed)
    written = write(long_paper, "skill", model)
    assert len(set(re.findall(r"marker\d+x\d+z", json.dumps(model.sent)))) == 120
    assert written.rubric.criteria
    assert json.loads(written.transcript[-1]["content"]) == {"next": {"action": "finish"}}
    calls = estimate(long_paper, SETTINGS["skill"], model.config, GenerateOptions()).calls
    assert calls.low <= len(model.sent) <= calls.high


@pytest.mark.parametrize("name", ["example", "skill", "grounded"])
def test_it_chooses_among_the_users_own_categories(paper, name):
    model, own = AnyChoice(0), (OwnCategory("Method", "code"), OwnCategory("Data", "code", "Sets"))
    criteria = write(paper, name, model, categories=own).rubric.criteria
    assert {(c.category, c.evidence, c.category_inferred) for c in criteria} <= {
        ("Method", "code", False),
        ("Data", "code", False),
    }
    assert '- "Data" (code): Sets' in model.sent[0][0]["content"]


@pytest.mark.parametrize("name", ["direct", "example"])
def test_each_section_is_one_call(paper, name):
    model = AnyChoice(0)
    assert write(paper, name, model).by_passages
    assert len(model.sent) == len(paper.sections) == 5
    assert ("tree" in model.sent[0][0]["content"].partition("different paper")[2]) == (
        name == "example"
    )


def test_a_criterion_is_held_to_its_passage():
    schema = held_to(
        PaperPart("Method", "We set the rate $\\eta$ (a|b) to 0.5.", False), OneCriterion
    )
    assert schema(criterion="The code sets the rate to 0.5.", importance=2).importance == 2
    for stray in ("The code sets the rate to 005.", "The code prunes the tree.", "Method"):
        with pytest.raises(ValueError, match="pattern"):
            schema(criterion=stray, importance=2)
