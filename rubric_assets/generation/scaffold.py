"""The tool loop: the model reads, writes and checks until it gives its closing report."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubric_assets.errors import CallError
from rubric_assets.generation.checklist import Written, as_rubric
from rubric_assets.generation.example import example_json
from rubric_assets.generation.memory import NOTICE_TOKENS, Memory, step_limit
from rubric_assets.generation.passages import parts, reply_tokens, room
from rubric_assets.generation.prompting import Brief, instructions, prompt, user
from rubric_assets.generation.stepwise_agent import STEPWISE_AGENT
from rubric_assets.generation.tools import FORMATS, ReadFile, called_tool, definitions
from rubric_assets.generation.workspace import PAPER, ToolError, Workspace
from rubric_assets.generation.writer import Estimate, Writer, expected_checklist
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Message, Model, Request, ToolCall
from rubric_assets.llm.tokens import estimate_tokens, request_tokens
from rubric_assets.ranges import Range
from rubric_assets.rubric.own_categories import OwnCategories

_TURN_TOKENS = 150
_WARNED_STEPS = 3
# Shares of the memory: a turn's answers leave room for the model's own message.
_PART_SHARE = 0.6
_ANSWERS_SHARE = 0.8


@dataclass(frozen=True)
class AgentRun:
    workspace: Workspace
    memory: Memory
    steps: int
    room: int
    categories: OwnCategories


def start_run(brief: Brief, config: ModelConfig) -> AgentRun:
    paper = brief.paper
    system = instructions(brief.told("task"), skill=brief.skill)

    def opening(files: str) -> tuple[Message, ...]:
        return (system, user(prompt("agent", title=paper.title, files=files) + brief.unread))

    frame = request_tokens(Request(opening(""), definitions(brief.categories))) + 2 * NOTICE_TOKENS
    free = room(config, frame)
    part_tokens = int(free * _PART_SHARE)
    texts = parts(paper, part_tokens)
    example = example_json(brief, config)
    workspace = Workspace(texts, example, part_tokens, brief.checklist)
    files = workspace.listing() + (f"\n\n{prompt('agent_example')}" if example else "")
    memory = Memory(opening(files), free + NOTICE_TOKENS, workspace.progress)
    return AgentRun(
        workspace, memory, step_limit(brief.max_steps, len(texts)), free, brief.categories
    )


async def write_in_scaffold(brief: Brief, model: Model) -> Written:
    run = start_run(brief, model.config)
    by_passages = len(run.workspace.unread) > 1
    call_ids: list[str] = []
    for left in reversed(range(run.steps)):
        answer = await model.chat(
            Request(
                run.memory.messages(),
                definitions(brief.categories),
                brief.repeat,
                reply_tokens(model.config),
            )
        )
        call_ids += answer.call_ids
        reply = answer.value
        if reply.tool_calls:
            answers = _carry_out(reply.tool_calls, run)
        elif nudge := _unfinished(run.workspace):
            answers = [user(nudge)]
        else:
            transcript = (*run.memory.transcript, reply.message)
            rubric = as_rubric(run.workspace.criteria())
            return Written(rubric, transcript, by_passages, tuple(call_ids))
        if 0 < left <= _WARNED_STEPS:
            answers[-1]["content"] += f"\n[Turns left: {left}. The last is for your report.]"
        run.memory.add([reply.message, *answers])
    raise CallError(
        f"{brief.paper.id}: the agent had not finished at the step limit of {run.steps}. "
        f"{run.workspace.progress()} Raise `generate.max_steps` to let it go on"
    )


def _carry_out(calls: Sequence[ToolCall], run: AgentRun) -> list[Message]:
    answers = []
    free = int(run.room * _ANSWERS_SHARE)
    for call in calls:
        result = _result(call, run, free)
        free -= estimate_tokens(result)
        answers.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return answers


def _result(call: ToolCall, run: AgentRun, free: int) -> str:
    workspace = run.workspace
    try:
        tool = called_tool(call, run.categories)
        result = tool.run(workspace)
    except ToolError as error:
        return f"Error: {error}."
    if estimate_tokens(result) > max(free, NOTICE_TOKENS):
        return "There is no room for this result in this turn. Ask again in the next."
    if isinstance(tool, ReadFile):
        workspace.mark_shown(tool.path, tool.part)
    return result


def _unfinished(workspace: Workspace) -> str | None:
    """Why a closing report is not accepted yet."""
    if workspace.unread:
        part = workspace.unread[0]
        workspace.mark_shown(PAPER, part)
        return prompt("agent_unread", text=workspace.read(PAPER, part))
    try:
        workspace.criteria()
    except ToolError as error:
        return prompt("agent_invalid", fault=error)
    return None


def _estimate(brief: Brief, config: ModelConfig) -> Estimate:
    """From reading, writing and closing, to using every turn with a memory that only grows."""
    run = start_run(brief, config)
    opening = request_tokens(Request(run.memory.messages(), definitions(brief.categories)))
    part_count = len(run.workspace.unread)
    count, written = expected_checklist(part_count)
    paper = estimate_tokens(brief.paper.text)
    example = estimate_tokens(example_json(brief, config) or "")
    calls = Range(part_count + 2, run.steps)
    output = Range(written.low, 2 * written.high + run.steps * _TURN_TOKENS)
    fullest = min(run.room, paper + example + output.high)
    read = Range(calls.low * opening + paper, calls.high * (opening + fullest))
    return Estimate(calls, read, output, count)


WRITER = Writer(
    write_in_scaffold,
    _estimate,
    ("task", "agent", "agent_unread", "agent_invalid"),
    example_prompt="agent_example",
    formats=FORMATS,
    stepwise=STEPWISE_AGENT,
)
