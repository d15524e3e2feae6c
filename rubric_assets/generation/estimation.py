"""What writing a rubric will take, worked out without calling a model."""

from dataclasses import dataclass

from rubric_assets.corpus.paper import Paper
from rubric_assets.generation.checklist import Checklist
from rubric_assets.generation.direct import direct_requests
from rubric_assets.generation.example import default_example, example_json
from rubric_assets.generation.extract import extract
from rubric_assets.generation.memory import tokens
from rubric_assets.generation.options import GenerateOptions, Setting
from rubric_assets.generation.prompting import Brief, is_stepwise
from rubric_assets.generation.scaffold import start_run
from rubric_assets.generation.skill import SKILL_TOKENS
from rubric_assets.generation.stepwise import REPLY_TOKENS, short_passages, stepwise_requests
from rubric_assets.generation.stepwise_agent import MEMORY_TOKENS, stepwise_opening
from rubric_assets.generation.tools import DEFINITIONS
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.llm.tokens import estimate_tokens, request_tokens
from rubric_assets.ranges import Range
from rubric_assets.rubric.model import Rubric


@dataclass(frozen=True)
class Estimate:
    calls: Range
    input_tokens: Range
    output_tokens: Range
    """Without any hidden reasoning."""
    criteria: Range


_NONE = Range(0, 0)
_CRITERIA = Range(10, 150)
_CRITERION_TOKENS = Range(30, 70)
_TURN_TOKENS = 150


def estimate(
    paper: Paper,
    setting: Setting,
    config: ModelConfig | None,
    options: GenerateOptions,
    example: Rubric | None = None,
    skill: str | None = None,
) -> Estimate:
    """For one rubric. An example or a skill that is not known yet is taken at a usual size."""
    if config is None or not setting.needs_model:
        count = len(extract(paper).criteria)
        criteria = Range(count // 2, count * 3 // 2) if setting.base else Range.exactly(count)
        return Estimate(_NONE, _NONE, _NONE, criteria)
    if setting.base:
        return _refining(paper, config)
    unknown_skill = "step " * min(SKILL_TOKENS // 2, config.context_tokens // 20)
    brief = Brief(
        paper,
        (example or default_example()) if setting.example else None,
        (skill or unknown_skill) if setting.skill else None,
    )
    if is_stepwise(config):
        return _stepwise(brief, config, setting.scaffold)
    if setting.scaffold:
        return _scaffolded(brief, config, options.max_steps)
    return _direct(brief, config)


def _criteria(part_count: int) -> tuple[Range, Range]:
    """How many criteria are written, and their tokens."""
    count = Range(_CRITERIA.low, _CRITERIA.high + 10 * (part_count - 1))
    return count, count * _CRITERION_TOKENS


def _direct(brief: Brief, config: ModelConfig) -> Estimate:
    requests = direct_requests(brief, config)
    read = sum(request_tokens(request, Checklist) for request in requests)
    count, written = _criteria(len(requests))
    return Estimate(Range.exactly(len(requests)), Range.exactly(read), written, count)


def _refining(paper: Paper, config: ModelConfig) -> Estimate:
    if is_stepwise(config):
        most = _stepwise(Brief(paper), config, scaffold=False)
        calls, read, written = (
            Range(0, spent.high) for spent in (most.calls, most.input_tokens, most.output_tokens)
        )
        return Estimate(calls, read, written, Range(1, most.criteria.high * 2))
    once = _direct(Brief(paper), config)
    draft = once.output_tokens
    read = Range(once.input_tokens.low + draft.low, once.input_tokens.high * 3 // 2 + draft.high)
    return Estimate(Range(once.calls.low, once.calls.high * 3), read, draft, once.criteria)


def _scaffolded(brief: Brief, config: ModelConfig, max_steps: int) -> Estimate:
    """From reading, writing and closing, to using every turn with a memory that only grows."""
    run = start_run(brief, config, max_steps)
    opening = request_tokens(Request(run.memory.messages(), DEFINITIONS))
    part_count = len(run.workspace.unread)
    count, written = _criteria(part_count)
    paper = estimate_tokens(brief.paper.text)
    example = estimate_tokens(example_json(brief.example, config) or "")
    calls = Range(part_count + 2, run.steps)
    output = Range(written.low, 2 * written.high + run.steps * _TURN_TOKENS)
    fullest = min(run.room, paper + example + output.high)
    read = Range(calls.low * opening + paper, calls.high * (opening + fullest))
    return Estimate(calls, read, output, count)


def _stepwise(brief: Brief, config: ModelConfig, scaffold: bool) -> Estimate:
    passages = short_passages(brief, config)
    count = len(passages)
    once = sum(map(request_tokens, stepwise_requests(brief, passages)))
    calls, read = Range.exactly(count), Range.exactly(once)
    if scaffold:
        calls = Range(count + 2, 2 * count + 3)
        opening = tokens(stepwise_opening(brief, count))
        read = Range(once, calls.high * (opening + MEMORY_TOKENS))
    return Estimate(calls, read, Range(calls.low * 10, calls.high * REPLY_TOKENS), Range(1, count))
