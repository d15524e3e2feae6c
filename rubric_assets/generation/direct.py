"""Asking for the rubric outright: in one call, or in one for each part of a long paper."""

from rubric_assets.errors import CallError
from rubric_assets.generation.checklist import (
    Written,
    as_rubric,
    distinct,
    require_criteria,
)
from rubric_assets.generation.example import example_json
from rubric_assets.generation.passages import parts, reply_tokens, room
from rubric_assets.generation.prompting import Brief, gather_all, instructions, prompt, user
from rubric_assets.generation.stepwise import STEPWISE
from rubric_assets.generation.writer import Estimate, Writer, expected_checklist
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model, Request
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.ranges import Range


def direct_requests(brief: Brief, config: ModelConfig) -> list[Request]:
    paper = brief.paper
    system = instructions(brief.told("task"), example_json(brief, config), brief.skill)

    def request(name: str, **values: object) -> Request:
        messages = (system, user(prompt(name, title=paper.title, **values) + brief.unread))
        return Request(messages, repeat=brief.repeat, reply_tokens=reply_tokens(config))

    frame = request_tokens(request("part", number=1, count=1, text=""), brief.checklist)
    texts = parts(paper, room(config, frame))
    name = "whole" if len(texts) == 1 else "part"
    return [
        request(name, number=number, count=len(texts), text=text)
        for number, text in enumerate(texts, start=1)
    ]


async def write_directly(brief: Brief, model: Model) -> Written:
    requests = direct_requests(brief, model.config)
    by_passages = len(requests) > 1
    check = None if by_passages else require_criteria
    answers = await gather_all(
        model.structured(request, brief.checklist, check) for request in requests
    )
    items = [item for answer in answers for item in answer.value.criteria]
    if not items:
        raise CallError(f"{brief.paper.id}: the model wrote no criteria for any passage")
    return Written(
        as_rubric(distinct(items) if by_passages else items),
        by_passages=by_passages,
        call_ids=tuple(call for answer in answers for call in answer.call_ids),
    )


def _estimate(brief: Brief, config: ModelConfig) -> Estimate:
    requests = direct_requests(brief, config)
    read = sum(request_tokens(request, brief.checklist) for request in requests)
    count, written = expected_checklist(len(requests))
    return Estimate(Range.exactly(len(requests)), Range.exactly(read), written, count)


WRITER = Writer(write_directly, _estimate, ("task", "whole", "part"), stepwise=STEPWISE)
