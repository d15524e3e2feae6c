"""What the local engine is given, and what it gives back."""

from dataclasses import dataclass
from typing import Any

from rubric_assets.llm.interface import Message


@dataclass(frozen=True)
class Job:
    messages: list[Message]
    schema: dict[str, Any] | None
    limit: int
    """After so many tokens the reply is brought to the nearest end that its schema allows."""
    temperature: float
    top_p: float
    seed: int
    top_logprobs: int


@dataclass(frozen=True)
class Written:
    text: str
    finish_reason: str
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    logprobs: list[dict[str, Any]]
