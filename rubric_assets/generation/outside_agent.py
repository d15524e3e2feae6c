"""The scaffold with a program as the agent: it runs its own loop, over real files."""

from functools import partial

from rubric_assets.generation.checklist import Item, Written, as_rubric
from rubric_assets.generation.example import example_json
from rubric_assets.generation.passages import reply_tokens
from rubric_assets.generation.prompting import Brief, instructions, prompt, user
from rubric_assets.generation.workspace import EXAMPLE, PAPER, RUBRIC, Workspace
from rubric_assets.generation.writer import Estimate, Writer, expected_checklist
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model, Reply, Request
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.ranges import Range


def _request(brief: Brief, config: ModelConfig) -> Request:
    example = example_json(brief, config)
    files = {PAPER: brief.paper.text, **({EXAMPLE: example} if example else {})}
    listing = "\n".join(files) + (f"\n\n{prompt('agent_example')}" if example else "")
    asked = user(prompt("outside_agent", title=brief.paper.title, files=listing) + brief.unread)
    system = instructions(brief.told("task"), skill=brief.skill)
    messages = (system, asked | {"files": files, "leave": RUBRIC})
    return Request(messages, repeat=brief.repeat, reply_tokens=reply_tokens(config))


def _criteria_left(brief: Brief, reply: Reply) -> list[Item]:
    if not reply.tool_calls:
        raise ValueError(f"no file {RUBRIC} was left in the folder. Is the agent allowed to write?")
    workspace = Workspace([], None, part_tokens=1, schema=brief.checklist)
    workspace.write(RUBRIC, (reply.tool_calls[0].arguments or {})["content"])
    return workspace.criteria()


async def _write(brief: Brief, model: Model) -> Written:
    request = _request(brief, model.config)
    answer = await model.chat(request, partial(_criteria_left, brief))
    system, asked = request.messages
    transcript = (system, user(asked["content"]), answer.value.message)
    return Written(
        as_rubric(_criteria_left(brief, answer.value)), transcript, call_ids=answer.call_ids
    )


def _estimate(brief: Brief, config: ModelConfig) -> Estimate:
    """What the agent spends in its own loop is not known here."""
    count, written = expected_checklist(1)
    read = Range.exactly(request_tokens(_request(brief, config)))
    return Estimate(Range.exactly(1), read, written, count)


WRITER = Writer(_write, _estimate, ("task", "outside_agent"), "agent_example", formats=())
