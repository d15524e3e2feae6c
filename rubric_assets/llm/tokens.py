"""Token counts without a tokenizer, for plans, budgets and limits."""

import json
import math

from pydantic import BaseModel

from rubric_assets.llm.interface import Request
from rubric_assets.llm.schemas import reply_schema

_PER_MESSAGE = 4


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / 3.9)


def request_tokens(request: Request, schema: type[BaseModel] | None = None) -> int:
    """The input tokens of a request: its messages, its tools and its schema."""
    parts = [request.tools, reply_schema(schema) if schema else None]
    for message in request.messages:
        parts += [message.get("content"), message.get("tool_calls")]
    texts = (
        part if isinstance(part, str) else json.dumps(part, separators=(",", ":"))
        for part in parts
        if part
    )
    return sum(map(estimate_tokens, texts)) + _PER_MESSAGE * len(request.messages)
