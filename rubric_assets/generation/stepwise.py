"""Writing with a small local model: one short passage gives one criterion."""

import re
from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, Field, create_model

from rubric_assets.generation.checklist import Importance, Item, Written, as_rubric, distinct
from rubric_assets.generation.example import as_example
from rubric_assets.generation.own_categories import with_category
from rubric_assets.generation.passages import PaperPart, room, section_passages
from rubric_assets.generation.prompting import Brief, gather_all, instructions, prompt, user
from rubric_assets.generation.writer import Estimate, Writer
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Answer, Message, Model, Request
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.ranges import Range
from rubric_assets.rubric.own_categories import OwnCategories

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


def as_item(said: BaseModel, categories: OwnCategories) -> Item:
    return with_category(Item, categories).model_validate(said.model_dump())


def held_to(passage: PaperPart, schema: type[_Schema]) -> type[_Schema]:
    """The schema with its criterion held to one sentence in the passage's own words.

    Left free, a small model writes headings, repeats itself and copies its examples.
    """
    found = set(re.findall(r"\w+(?:[-.']\w+)*", passage.text))
    words = sorted(found | {word.lower() for word in found} | _LINKING_WORDS)
    choice = "|".join(words).replace(".", r"\.")
    opening = "The results show that" if passage.reports_results else "The code"
    sentence = Field(pattern=rf"^{opening}( ({choice})s?,?){{3,40}}\.$")
    return create_model(schema.__name__, __base__=schema, criterion=(str, sentence))


def stepwise_instructions(brief: Brief) -> Message:
    criteria = as_example(brief.example, _EXAMPLE_SIZE).criteria if brief.example else ()
    example = "\n".join(f"Criterion: {c.text} Importance {c.weight:.0f}." for c in criteria)
    return instructions(brief.told("local_task"), example, brief.skill)


def short_passages(brief: Brief, config: ModelConfig) -> list[PaperPart]:
    frame = request_tokens(Request((stepwise_instructions(brief),)), OneCriterion)
    return section_passages(brief.paper, min(_PASSAGE_TOKENS, room(config, frame) // 2))


def shown(passage: PaperPart) -> str:
    return prompt("local_passage", heading=passage.heading, text=passage.text)


def stepwise_requests(brief: Brief, passages: Sequence[PaperPart]) -> list[Request]:
    system = stepwise_instructions(brief)
    return [
        Request((system, user(shown(passage))), repeat=brief.repeat, reply_tokens=REPLY_TOKENS)
        for passage in passages
    ]


async def criteria_for(
    brief: Brief, passages: Sequence[PaperPart], model: Model
) -> Answer[list[Item]]:
    requests = stepwise_requests(brief, passages)
    answers = await gather_all(
        model.structured(request, held_to(passage, with_category(OneCriterion, brief.categories)))
        for request, passage in zip(requests, passages, strict=True)
    )
    call_ids = tuple(call for answer in answers for call in answer.call_ids)
    return Answer([as_item(answer.value, brief.categories) for answer in answers], call_ids)


async def write_stepwise(brief: Brief, model: Model) -> Written:
    answer = await criteria_for(brief, short_passages(brief, model.config), model)
    return Written(as_rubric(distinct(answer.value)), by_passages=True, call_ids=answer.call_ids)


def estimate_stepwise(brief: Brief, config: ModelConfig) -> Estimate:
    passages = short_passages(brief, config)
    count = len(passages)
    read = sum(map(request_tokens, stepwise_requests(brief, passages)))
    written = Range(count * 10, count * REPLY_TOKENS)
    return Estimate(Range.exactly(count), Range.exactly(read), written, Range(1, count))


STEPWISE = Writer(write_stepwise, estimate_stepwise, ("local_task", "local_passage"))
