"""What generation and judging need of a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from rubric_assets.llm.config import ModelConfig

Schema = TypeVar("Schema", bound=BaseModel)
Value = TypeVar("Value")
Message = dict[str, Any]
"""A chat message in OpenAI's shape."""


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...] = ()
    """Function tools in OpenAI's shape."""
    repeat: int = 0
    """Part of the store's key: the same messages under another repeat are another call."""
    reply_tokens: int = 1024
    """The expected size of the reply, for budgets and local models. It is never sent."""
    top_logprobs: int = 0


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, Any] | None
    """None when the model's arguments are not a JSON object."""


@dataclass(frozen=True)
class Reply:
    text: str
    """Without any reasoning block."""
    message: Message
    """To append to the conversation as the assistant's turn."""
    tool_calls: tuple[ToolCall, ...] = ()
    logprobs: tuple[tuple[str, Mapping[str, float]], ...] = ()
    """For each token written: the token, and the log probabilities of its alternatives."""


@dataclass(frozen=True)
class Answer(Generic[Value]):
    value: Value
    call_ids: tuple[str, ...] = field(default=())
    """The ledger's calls that this answer took, whether paid now or replayed."""


class Model(Protocol):
    """Raises `CallError` when one call fails for good, `StopRunError` when all would."""

    config: ModelConfig

    def warn(self, message: str) -> None:
        """Tell the user, once."""

    async def chat(
        self, request: Request, check: Callable[[Reply], object] | None = None
    ) -> Answer[Reply]: ...

    async def structured(
        self,
        request: Request,
        schema: type[Schema],
        check: Callable[[Schema], None] | None = None,
    ) -> Answer[Schema]:
        """A reply that fits `schema`; asked again when it does not or `check` raises ValueError."""
