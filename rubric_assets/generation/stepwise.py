"""Writing with a small local model: one short passage gives one criterion."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from rubric_assets.generation.checklist import Importance, Item, Written, as_rubric, distinct
from rubric_assets.generation.example import as_example
from rubric_assets.generation.passages import Passage, room, section_passages
from rubric_assets.generation.prompting import Assignment, gather_all, instructions, prompt, user
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Answer, Message, Model, Request
from rubric_assets.llm.tokens import request_tokens

REPLY_TOKENS = 120
_PASSAGE_TOKENS = 400
_EXAMPLE_SIZE = 4

# Left free, a small model writes headings and repeats itself. This holds it to one sentence.
Sentence = Annotated[str, Field(pattern=r'^The (code|results) ([^"\\.\n]|\.[0-9]){20,220}\.$')]


class OneCriterion(BaseModel):
    criterion: Sentence
    importance: Importance

    def item(self) -> Item:
        return Item(text=self.criterion, importance=self.importance)


def stepwise_instructions(assignment: Assignment) -> Message:
    example = assignment.example and "\n".join(
        f"Criterion: {criterion.text} Importance {criterion.weight:.0f}."
        for criterion in as_example(assignment.example, _EXAMPLE_SIZE).criteria
    )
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
    answers = await gather_all(model.structured(request, OneCriterion) for request in requests)
    call_ids = tuple(call for answer in answers for call in answer.call_ids)
    return Answer([answer.value.item() for answer in answers], call_ids)


async def write_stepwise(assignment: Assignment, model: Model) -> Written:
    answer = await criteria_for(assignment, short_passages(assignment, model.config), model)
    return Written(as_rubric(distinct(answer.value)), by_passages=True, call_ids=answer.call_ids)
