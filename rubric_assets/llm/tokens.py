"""Token counts without a tokenizer, for plans, budgets and limits."""

import json
import math
import re

from pydantic import BaseModel

from rubric_assets.llm.interface import Request
from rubric_assets.llm.schemas import reply_schema

_PER_MESSAGE = 4
_DEEP_INDENT = " " * 16
_WIDE = re.compile("[\u2e80-\U0010ffff]")  # Chinese, Japanese, Korean, emoji


def estimate_tokens(text: str) -> int:
    """Fitted to papers, code and JSON. Tables of numbers take up to twice as many."""
    characters = len(text) - 12 * text.count(_DEEP_INDENT)
    wide = 0 if text.isascii() else len(_WIDE.findall(text))
    return math.ceil(characters / 3.9 + 0.45 * wide)


def request_tokens(request: Request, schema: type[BaseModel] | None = None) -> int:
    """The input tokens of a request: its messages, its tools and its schema."""
    parts = [request.tools, reply_schema(schema) if schema else None]
    for message in request.messages:
        parts += [message.get("content"), message.get("tool_calls"), message.get("files")]
    texts = (
        part if isinstance(part, str) else json.dumps(part, separators=(",", ":"))
        for part in parts
        if part
    )
    return sum(map(estimate_tokens, texts)) + _PER_MESSAGE * len(request.messages)
