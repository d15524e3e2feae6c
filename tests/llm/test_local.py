"""The real 135M model, on prompts of a few tokens."""

import math

import pytest
from pydantic import BaseModel, Field

from rubric_assets.errors import CallError, StopRunError
from rubric_assets.llm.local.tools import without_tool_roles
from tests.support.asking import question

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
LOCAL = {"model": NAME, "provider": "local", "device": "cpu", "params": {"temperature": 0}}


class Step(BaseModel):
    text: str
    importance: int = Field(ge=1, le=5)


class Steps(BaseModel):
    steps: list[Step] = Field(min_length=1)


def test_rows_written_together_equal_what_transformers_writes_alone(asker):
    import torch
    import transformers

    texts = [
        "What is the capital of France?",
        "Name the largest planet of our solar system, please.",
    ]
    requests = [question(text, reply_tokens=4, top_logprobs=3) for text in texts]
    answers = asker.ask(None, requests, schema=None, **LOCAL)
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    reference = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
    for request, answer in zip(requests, answers, strict=True):
        prompt = tokenizer.apply_chat_template(
            list(request.messages), add_generation_prompt=True, return_dict=False
        )
        written = tokenizer.encode(answer.value.text)[:4]
        with torch.inference_mode():
            logits = reference(torch.tensor([prompt + written[:-1]])).logits[0, -4:]
        best = logits.log_softmax(-1).max(-1)
        assert best.indices.tolist() == written
        ours = [others[token] for token, others in answer.value.logprobs[:4]]
        assert ours == pytest.approx(best.values.tolist(), abs=0.01)
        assert sum(map(math.exp, answer.value.logprobs[0][1].values())) <= 1.001
    assert "Paris" in answers[0].value.text
    assert max(row["cached_tokens"] for row in asker.ledger()) > 10


def test_a_reply_with_too_little_room_still_ends_as_valid_json(asker):
    answer = asker.one(None, question("List ten steps.", reply_tokens=2), schema=Steps, **LOCAL)
    (row,) = asker.ledger()
    assert len(answer.value.steps) == 1
    assert (row["cost_usd"], row["endpoint"]) == (0, "local") and row["output_tokens"] < 70


def test_a_tool_is_called_with_arguments_that_fit_it(asker):
    parameters = {"type": "object", "properties": {"path": {"enum": ["paper.md"]}}}
    tool = {"type": "function", "function": {"name": "read", "parameters": parameters}}
    request = question("Use read.", tools=(tool,), reply_tokens=2)
    reply = asker.one(None, request, schema=None, **LOCAL).value
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [
        ("read", {"path": "paper.md"})
    ]
    results = [{"role": "tool", "content": "text"}, {"role": "user", "content": "Go on."}]
    turns = without_tool_roles([*request.messages, reply.message, *results], [tool])
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user"]
    assert '"tool": "read"' in turns[1]["content"]


def test_a_prompt_past_the_context_is_refused_not_cut(asker):
    failure = asker.one(None, "word " * 9000, **LOCAL)
    assert isinstance(failure, CallError) and "context of 8,192" in str(failure)


def test_a_folder_without_a_model_stops_the_run(asker, tmp_path):
    stop = asker.one(None, model=str(tmp_path), provider="local")
    assert isinstance(stop, StopRunError) and "cannot load the local model" in str(stop)
