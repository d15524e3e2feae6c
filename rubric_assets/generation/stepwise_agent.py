"""The tool loop for a small local model, which picks each action from a schema.

Only actions that can tell it something new are on offer, so it cannot go round in circles.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Any, Literal

from pydantic import BaseModel, create_model

from rubric_assets.errors import CallError
from rubric_assets.generation.checklist import Importance, Item, Written, as_rubric, distinct
from rubric_assets.generation.memory import Memory, step_limit, tokens
from rubric_assets.generation.own_categories import with_category
from rubric_assets.generation.passages import PaperPart, room
from rubric_assets.generation.prompting import Brief, prompt, user
from rubric_assets.generation.stepwise import (
    REPLY_TOKENS,
    STEPWISE,
    as_item,
    estimate_stepwise,
    held_to,
    short_passages,
    shown,
    stepwise_instructions,
)
from rubric_assets.generation.tools import FORMATS
from rubric_assets.generation.writer import Estimate, Writer
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Message, Model, Request
from rubric_assets.ranges import Range
from rubric_assets.rubric.own_categories import OwnCategories

# A small model reads slowly, and loses its way in a long conversation.
MEMORY_TOKENS = 2000


class Add(BaseModel):
    action: Literal["add"]
    criterion: str
    importance: Importance


class Simple(BaseModel):
    action: str


class Read(BaseModel):
    action: Literal["read"]
    passage: int


class _Desk:
    """The passages, the draft, and what can usefully be done next."""

    def __init__(self, passages: Sequence[PaperPart], categories: OwnCategories) -> None:
        self._categories = categories
        self.items: list[Item] = []
        self._passages = passages
        self._unread = list(range(1, len(passages) + 1))
        self._open = passages[0]
        self._done: list[str] = []

    def schema(self) -> type[BaseModel]:
        last = self._done[-1] if self._done else None
        add = with_category(Add, self._categories)
        options: list[type[BaseModel]] = [held_to(self._open, add)] if last == "read" else []
        # Reading on without adding is allowed, but not twice running: the draft would stay empty.
        if self._done[-2:] != ["read", "read"] and (self.items or last != "read"):
            if self._unread:
                options.append(_narrowed(Read, "passage", self._unread))
            offered = {
                "list": last is None,
                "check": last == "add" and "check" not in self._done,
                "finish": not self._unread,
            }
            if names := [name for name, useful in offered.items() if useful]:
                options.append(_narrowed(Simple, "action", names))
        return create_model("Step", next=(reduce(or_, options), ...))

    def carry_out(self, step: Add | Read | Simple) -> str:
        self._done.append(step.action)
        if isinstance(step, Read):
            self._unread.remove(step.passage)
            self._open = self._passages[step.passage - 1]
            return shown(self._open)
        if isinstance(step, Add):
            before = len(self.items)
            self.items = distinct([*self.items, as_item(step, self._categories)])
            return "Added." if len(self.items) > before else "The rubric has that already."
        if step.action == "list":
            first = {p.heading: n for n, p in reversed(list(enumerate(self._passages, start=1)))}
            return "\n".join(f"{number}: {heading}" for heading, number in reversed(first.items()))
        return f"The rubric is valid. {self.progress()}"

    def progress(self) -> str:
        return f"Criteria: {len(self.items)}. Passages left to read: {len(self._unread)}."


def _narrowed(action: type[BaseModel], name: str, values: Sequence[object]) -> type[BaseModel]:
    field: dict[str, Any] = {name: (Literal[tuple(values)], ...)}
    return create_model(action.__name__, __base__=action, **field)


def stepwise_opening(brief: Brief, count: int) -> tuple[Message, ...]:
    task = prompt("local_agent", title=brief.paper.title, count=count)
    return (stepwise_instructions(brief), user(task))


async def _write(brief: Brief, model: Model) -> Written:
    passages = short_passages(brief, model.config)
    desk = _Desk(passages, brief.categories)
    opening = stepwise_opening(brief, len(passages))
    memory = Memory(opening, min(MEMORY_TOKENS, room(model.config, tokens(opening))), desk.progress)
    steps = step_limit(brief.max_steps, len(passages))
    call_ids: list[str] = []
    for _ in range(steps):
        request = Request(memory.messages(), repeat=brief.repeat, reply_tokens=REPLY_TOKENS)
        answer: Any = await model.structured(request, desk.schema())
        call_ids += answer.call_ids
        said = {"role": "assistant", "content": answer.value.model_dump_json()}
        if answer.value.next.action == "finish":
            return Written(as_rubric(desk.items), (*memory.transcript, said), True, tuple(call_ids))
        memory.add([said, user(desk.carry_out(answer.value.next))])
    raise CallError(
        f"{brief.paper.id}: the agent had not finished at the step limit of {steps}. "
        f"{desk.progress()} Raise `generate.max_steps` to let it go on"
    )


def _estimate(brief: Brief, config: ModelConfig) -> Estimate:
    once = estimate_stepwise(brief, config)
    count = int(once.calls.high)
    calls = Range(count + 2, 2 * count + 3)
    opening = tokens(stepwise_opening(brief, count))
    read = Range(once.input_tokens.low, calls.high * (opening + MEMORY_TOKENS))
    return Estimate(calls, read, calls * Range(10, REPLY_TOKENS), once.criteria)


STEPWISE_AGENT = Writer(_write, _estimate, (*STEPWISE.prompts, "local_agent"), formats=FORMATS)
