"""Models as specs and command lines declare them, their schemas and their token counts."""

import datetime
import heapq
import json
from pathlib import Path
from typing import Literal

import click
import pytest
from click.testing import CliRunner
from pydantic import BaseModel, Field, ValidationError

from rubric_assets.cli.model_options import model_options
from rubric_assets.errors import InputError
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.llm.tokens import estimate_tokens, request_tokens
from tests.support.asking import Verdict, question


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"base_url": "localhost:8000"}, "full address"),
        ({"base_url": "http://me:secret@localhost/v1"}, "api_key_env"),
        ({"api_key_env": "sk-proj-abc"}, "not a key"),
        ({"params": {"stream": True}}, "stream"),
        ({"params": {"max_tokens": "many"}}, "whole number"),
        ({"params": {"user": datetime.date(2025, 1, 1)}}, "quotes"),
        ({"provider": "local", "batch": True}, "batch is for the provider openai"),
        ({"provider": "local", "params": {"logit_bias": {}}}, "not logit_bias"),
        ({"provider": "local", "params": {"temperature": "low"}}, "number"),
    ],
)
def test_a_model_that_cannot_work_is_refused_with_the_fix(fields, words):
    with pytest.raises(ValidationError, match=words):
        ModelConfig(model="m", **fields)


def parsed(*arguments):
    command = click.command()(model_options(lambda model: model))
    return (
        CliRunner()
        .invoke(command, arguments, standalone_mode=False, catch_exceptions=False)
        .return_value
    )


def test_the_command_line_declares_a_model(monkeypatch):
    assert parsed() is None
    local = parsed("--model", "local:org/name")
    assert (local.provider, local.model, local.context_tokens) == ("local", "org/name", 4096)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8000/v1/")
    served = parsed("--model", "llama3:8b", "--concurrency", "3", "--param", "temperature=0")
    assert (served.base_url, served.api_key_env) == (None, None)
    assert (served.model, served.concurrency, served.params) == ("llama3:8b", 3, {"temperature": 0})
    with pytest.raises(InputError, match="--base-url: write a full address"):
        parsed("--model", "m", "--base-url", "localhost")


@pytest.mark.parametrize("given", [{"provider": "Local"}, {"Provider": "local", "stepwise": None}])
def test_a_provider_has_its_defaults_however_it_is_typed(given):
    config = ModelConfig.model_validate({"model": "m"} | given)
    assert (config.context_tokens, config.stepwise, config.free) == (4096, True, True)


def test_any_model_may_write_stepwise_or_not():
    assert not ModelConfig(model="m", provider="local", stepwise=False).stepwise
    assert ModelConfig(model="m", stepwise=True).identity == ModelConfig(model="m").identity


def test_a_schema_is_made_fit_for_strict_mode():
    class Item(BaseModel):
        title: Literal["only"]
        default: int = Field(default=3, ge=1)

    class Reply(BaseModel):
        items: list[Item] = []
        best: Item | None = Field(default=None, description="If any.")

    item = {
        "type": "object",
        "properties": {
            "title": {"type": "string", "enum": ["only"]},
            "default": {"type": "integer", "minimum": 1},
        },
        "required": ["title", "default"],
        "additionalProperties": False,
    }
    assert reply_schema(Reply) == {
        "type": "object",
        "properties": {
            "items": {"type": "array", "items": item},
            "best": {"anyOf": [item, {"type": "null"}], "description": "If any."},
        },
        "required": ["items", "best"],
        "additionalProperties": False,
    }


def test_estimates_are_near_a_real_tokenizer():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    file = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json")
    tokenizer = Tokenizer.from_file(file)
    prose = heapq.__about__
    criteria = [{"text": text, "importance": 3} for text in " ".join(prose.split()).split(". ")]
    for text in (prose, Path(json.decoder.__file__).read_text(), json.dumps(criteria)):
        assert estimate_tokens(text) == pytest.approx(len(tokenizer.encode(text)), rel=0.2)


def test_a_request_counts_its_schema_and_tools():
    plain = request_tokens(question("word " * 780))
    assert plain == pytest.approx(975, rel=0.05)
    assert request_tokens(question("word " * 780), Verdict) > plain
    assert request_tokens(question("word " * 780, tools=({"name": "read"},))) > plain
