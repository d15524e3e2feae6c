"""What a way of writing provides: its module has a `WRITER`, and `SETTINGS` names the module."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from rubric_assets.generation.checklist import Checklist, Written
from rubric_assets.generation.prompting import Brief
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.ranges import Range

_CRITERIA = Range(10, 150)
_CRITERION_TOKENS = Range(30, 70)


@dataclass(frozen=True)
class Estimate:
    calls: Range
    input_tokens: Range
    output_tokens: Range
    """Without any hidden reasoning."""
    criteria: Range


@dataclass(frozen=True)
class Writer:
    write: Callable[[Brief, Model], Awaitable[Written]]
    estimate: Callable[[Brief, ModelConfig], Estimate]
    prompts: tuple[str, ...]
    """The prompt files that it always uses."""
    example_prompt: str = "example"
    formats: tuple[object, ...] = (reply_schema(Checklist), None)
    """The reply schemas and the tools in its requests."""
    stepwise: "Writer | None" = None
    """Takes its place with a model that manages one criterion at a time."""


def expected_checklist(part_count: int) -> tuple[Range, Range]:
    """How many criteria are written for a paper in so many parts, and their tokens."""
    count = Range(_CRITERIA.low, _CRITERIA.high + 10 * (part_count - 1))
    return count, count * _CRITERION_TOKENS
