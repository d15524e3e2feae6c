"""Reading a reply as a chat completion, in all the shapes that servers give it."""

import json
from dataclasses import dataclass
from typing import Any

from rubric_assets.files import digest
from rubric_assets.llm.interface import Message, Reply, ToolCall
from rubric_assets.llm.parsing import read_json, storable, without_reasoning
from rubric_assets.llm.wire import NATIVE, as_object, messages, objects, responses

# Reasoning models behind DeepSeek, OpenRouter and Gemini want these back with the next turn.
_ECHOED = ("reasoning_content", "reasoning_details", "extra_content", NATIVE)
CUT_OFF = ("length", "max_tokens", "model_length")


@dataclass(frozen=True)
class Tokens:
    """None is unknown."""

    input: int | None
    output: int | None
    cached: int | None
    reasoning: int | None
    cache_write: int | None = None
    """Like `cached`, a part of `input`."""


@dataclass(frozen=True)
class Completion:
    body: dict[str, Any]

    @classmethod
    def parse(cls, raw: str) -> "Completion":
        try:
            body = as_object(json.loads(raw, strict=False))
        except (ValueError, RecursionError):
            return cls({})
        if "choices" not in body and isinstance(body.get("output"), list):
            return cls(responses.completion(body))
        is_message = "choices" not in body and body.get("type") == "message"
        return cls(messages.completion(body) if is_message else body)

    @property
    def choice(self) -> dict[str, Any]:
        return next(iter(objects(self.body.get("choices"))), {})

    @property
    def finish_reason(self) -> str | None:
        reason = self.choice.get("finish_reason")
        return storable(reason).lower() if isinstance(reason, str) else None

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in CUT_OFF

    @property
    def refusal(self) -> str | None:
        if self.finish_reason == "content_filter":
            return "the provider's content filter stopped the reply"
        if unreadable := self.body.get("unreadable"):
            return str(unreadable)
        refusal = self._message.get("refusal")
        return f"the model refused: {storable(str(refusal))[:200]}" if refusal else None

    @property
    def content(self) -> str:
        content = self._message.get("content")
        if isinstance(content, list):
            parts = (part for part in objects(content) if part.get("type", "text") == "text")
            content = "".join(str(part.get("text") or "") for part in parts)
        elif isinstance(content, dict):
            content = json.dumps(content)
        return storable(content) if isinstance(content, str) else ""

    @property
    def tokens(self) -> Tokens:
        usage = as_object(self.body.get("usage"))
        # No request is empty, so a server that says 0 did not count.
        prompt = _count(usage, "prompt_tokens", "input_tokens") or None
        output = _count(usage, "completion_tokens", "output_tokens")
        total = _count(usage, "total_tokens")
        if prompt and total and total > prompt + (output or 0):
            output = total - prompt  # Gemini and xAI bill reasoning that only the total includes.
        if output == 0 and (self.content or not prompt):
            output = None
        details = as_object(usage.get("prompt_tokens_details"))
        cached = _count(details, "cached_tokens")
        return Tokens(
            prompt,
            output,
            _count(usage, "prompt_cache_hit_tokens") if cached is None else cached,
            _count(as_object(usage.get("completion_tokens_details")), "reasoning_tokens"),
            _count(details, "cache_write_tokens", "cache_creation_tokens"),
        )

    def reply(self) -> Reply:
        text = without_reasoning(self.content)
        sent = objects(self._message.get("tool_calls"))
        calls = tuple(_tool_call(call, index) for index, call in enumerate(sent))
        message: Message = {"role": "assistant", "content": text, **_echoed(self._message)}
        if calls:
            message["content"] = text or None
            message["tool_calls"] = [
                _as_sent_back(call) | _echoed(raw) for call, raw in zip(calls, sent, strict=True)
            ]
        written = objects(as_object(self.choice.get("logprobs")).get("content"))
        logprobs = tuple((str(token.get("token")), _alternatives(token)) for token in written)
        return Reply(text, message, calls, logprobs)

    @property
    def _message(self) -> dict[str, Any]:
        return as_object(self.choice.get("message"))


def _count(usage: dict[str, Any], *names: str) -> int | None:
    values = (usage.get(name) for name in names)
    return next((int(v) for v in values if isinstance(v, int | float) and 0 <= v < 2**40), None)


def _echoed(message: dict[str, Any]) -> dict[str, Any]:
    return {name: message[name] for name in _ECHOED if message.get(name)}


def _tool_call(call: dict[str, Any], index: int) -> ToolCall:
    function = as_object(call.get("function")) or call
    arguments = function.get("arguments") or {}
    try:
        arguments = read_json(arguments if isinstance(arguments, str) else json.dumps(arguments))
        if isinstance(arguments, str):  # Encoded twice.
            arguments = read_json(arguments)
    except ValueError:
        arguments = None
    return ToolCall(
        storable(str(call.get("id") or f"call_{digest(call, index)[:12]}")),
        storable(str(function.get("name") or "")),
        arguments if isinstance(arguments, dict) else None,
    )


def _as_sent_back(call: ToolCall) -> dict[str, Any]:
    # Servers refuse a history with arguments that are not JSON, even their own.
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }


def _alternatives(token: dict[str, Any]) -> dict[str, float]:
    return {
        str(each.get("token")): float(each["logprob"])
        for each in (token, *objects(token.get("top_logprobs")))
        if isinstance(each.get("logprob"), int | float)
    }
