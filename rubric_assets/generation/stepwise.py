"""Writing with a small local model: one short passage gives one criterion."""

import re
from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, Field, create_model

from rubric_assets.generation.checklist import Importance, Item, Written, as_rubric, distinct
from rubric_assets.generation.example import as_example
from rubric_assets.generation.passages import Passage, room, section_passages
from rubric_assets.generation.prompting import Assignment, gather_all, instructions, prompt, user
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Answer, Message, Model, Request
from rubric_assets.llm.tokens import request_tokens

REPLY_TOKENS = 160
_PASSAGE_TOKENS = 400
_EXAMPLE_SIZE = 4
_Schema = TypeVar("_Schema", bound=BaseModel)
_LINKING_WORDS = {
    "the",
    "a",
    "an",
    "and",
    "of",
    "to",
    "with",
    "is",
    "are",
    "has",
    "use",
    "implement",
}


class OneCriterion(BaseModel):
    criterion: str
    importance: Importance

    def item(self) -> Item:
        return Item(text=self.criterion, importance=self.importance)


def held_to(passage: Passage, schema: type[_Schema]) -> type[_Schema]:
    """The schema with its criterion held to one sentence in the passage's own words.

    Left free, a small model writes headings, repeats itself and copies its examples.
    """
    found = set(re.findall(r"\w+(?:[-.']\w+)*", passage.text))
    words = sorted(found | {word.lower() for word in found} | _LINKING_WORDS)
    choice = "|".join(words).replace(".", r"\.")
    opening = "The results show that" if passage.reports_results else "The code"
    sentence = Field(pattern=rf"^{opening}( ({choice})s?,?){{3,40}}\.$")
    return create_model(schema.__name__, __base__=schema, criterion=(str, sentence))


def stepwise_instructions(assignment: Assignment) -> Message:
    criteria = as_example(assignment.example, _EXAMPLE_SIZE).criteria if assignment.example else ()
    example = "\n".join(f"Criterion: {c.text} Importance {c.weight:.0f}." for c in criteria)
    return instructions("local_task", example, assignment.skill)


def short_passages(assignment: Assignment, config: ModelConfig) -> list[Passage]:
    frame = request_tokens(Request((stepwise_instructions(assignment),)), OneCriterion)
    return section_passages(assignment.paper, min(_PASSAGE_TOKENS, room(config, frame) // 2))


def shown(passage: Passage) -> str:
    return prompt("local_passage", heading=passage.heading, text=passage.text)


def stepwise_requests(assignment: Assignment, passages: Sequence[Passage]) -> list[Request]:
    system = stepwise_instructions(assignment)
    return [
        Request((system, user(shown(passage))), repeat=assignment.repeat, reply_tokens=REPLY_TOKENS)
        for passage in passages
    ]


async def criteria_for(
    assignment: Assignment, passages: Sequence[Passage], model: Model
) -> Answer[list[Item]]:
    requests = stepwise_requests(assignment, passages)
    answers = await gather_all(
        model.structured(request, held_to(passage, OneCriterion))
        for request, passage in zip(requests, passages, strict=True)
    )
    call_ids = tuple(call for answer in answers for call in answer.call_ids)
    return Answer([answer.value.item() for answer in answers], call_ids)


async def write_stepwise(assignment: Assignment, model: Model) -> Written:
    answer = await criteria_for(assignment, short_passages(assignment, model.config), model)
    return Written(as_rubric(distinct(answer.value)), by_passages=True, call_ids=answer.call_ids)
