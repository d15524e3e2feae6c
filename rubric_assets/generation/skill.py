"""The skill: a procedure distilled from one scaffolded run, or read from a file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from rubric_assets.errors import CallError
from rubric_assets.files import digest
from rubric_assets.generation.options import read_instructions
from rubric_assets.generation.passages import room
from rubric_assets.generation.prompting import prompt, template, user
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Answer, Message, Model, Request
from rubric_assets.llm.tokens import estimate_tokens, request_tokens

SKILL_TOKENS = 1000
_STEPWISE_RECORD_TOKENS = 500
_LONGEST_MESSAGE = 16_000
_SHORTEST_MESSAGE = 60


class Procedure(BaseModel):
    steps: list[str]


class ShortProcedure(BaseModel):
    steps: list[Annotated[str, Field(pattern=r"^[A-Z][A-Za-z ,'-]{15,110}\.$")]] = Field(
        min_length=2, max_length=3
    )


def read_skill(path: Path) -> str:
    return read_instructions(path, "a skill")


def skill_digest(config: ModelConfig) -> str:
    """Changes when the same run would be distilled another way."""
    return digest(template(_prompt_name(config)), config.context_tokens)


async def distil(model: Model, transcript: Sequence[Message]) -> Answer[str]:
    name = _prompt_name(model.config)
    schema = ShortProcedure if model.config.stepwise else Procedure
    free = room(model.config, request_tokens(Request((user(template(name)),)), schema))
    if model.config.stepwise:
        free = min(free, _STEPWISE_RECORD_TOKENS)
    asked = user(prompt(name, record=_record(transcript, free)))
    answer: Answer[Procedure | ShortProcedure] = await model.structured(
        Request((asked,), reply_tokens=SKILL_TOKENS), schema, _require_steps
    )
    steps = filter(None, map(str.strip, answer.value.steps))
    text = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, start=1))
    return Answer(text, answer.call_ids)


def _prompt_name(config: ModelConfig) -> str:
    return "local_distil" if config.stepwise else "distil"


def _require_steps(procedure: Procedure | ShortProcedure) -> None:
    if not "".join(procedure.steps).strip():
        raise ValueError("the procedure has no steps")


def _record(transcript: Sequence[Message], tokens: int) -> str:
    """The run within `tokens`: long messages are shortened first, then the middle is left out."""
    if not transcript:
        raise CallError("a skill is distilled from a scaffolded run, and this run has no messages")
    entries = [_entry(message) for message in transcript]
    length = _LONGEST_MESSAGE
    while True:
        record = "\n".join(_shortened(entry, length) for entry in entries)
        if estimate_tokens(record) <= tokens or (len(entries) <= 3 and length <= _SHORTEST_MESSAGE):
            return record
        if length > _SHORTEST_MESSAGE:
            length = length * 2 // 3
        else:
            kept = max(1, len(entries) // 3)
            entries = [*entries[:kept], "[turns left out]", *entries[-kept:]]


def _entry(message: Message) -> str:
    calls = (
        json.dumps(call.get("function"), ensure_ascii=False)
        for call in message.get("tool_calls") or ()
    )
    return " ".join([f"{message['role']}:", str(message.get("content") or ""), *calls])


def _shortened(entry: str, length: int) -> str:
    return entry if len(entry) <= length else f"{entry[:length]} [shortened]"
