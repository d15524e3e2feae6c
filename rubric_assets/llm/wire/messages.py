"""Anthropic's Messages API."""

import json
from typing import Any

from rubric_assets.llm.interface import Message
from rubric_assets.llm.wire import CACHE, NATIVE, as_object, objects, without_nulls

_LEAST_LIMIT = 16_000
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}
_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def request(body: dict[str, Any], reply_tokens: int) -> dict[str, Any]:
    from anthropic import transform_schema

    sent = {name: value for name, value in body.items() if "logprobs" not in name}
    # The API demands a limit, and thinking counts towards it.
    thinking = as_object(sent.get("thinking")).get("budget_tokens")
    usual = max(_LEAST_LIMIT, 2 * reply_tokens) + (thinking if isinstance(thinking, int) else 0)
    limit = sent.pop("max_completion_tokens", None) or sent.pop("max_output_tokens", usual)
    sent.setdefault("max_tokens", limit)
    turns = _turns(sent["messages"])
    if turns[0]["role"] == "system" and len(turns) > 1:
        sent["system"] = turns.pop(0)["content"]
    sent["messages"] = turns
    if "tools" in sent:
        sent["tools"] = [_tool(tool["function"]) for tool in sent["tools"]]
    if described := sent.pop("response_format", None):
        schema = transform_schema(described["json_schema"]["schema"])
        wanted = {"format": {"type": "json_schema", "schema": schema}}
        sent["output_config"] = as_object(sent.get("output_config")) | wanted
    return sent


def _tool(function: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "object"} | function.get("parameters", {})
    described = {"name": function["name"], "description": function.get("description")}
    return without_nulls(described) | {"input_schema": schema}


def _turns(messages: list[Message]) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = []
    for message in messages:
        role = "user" if message["role"] == "tool" else message["role"]
        blocks = _blocks(message)
        if message.get(CACHE) and blocks:
            blocks[-1] = blocks[-1] | {"cache_control": {"type": "ephemeral"}}
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += blocks
        elif blocks:
            turns.append({"role": role, "content": blocks})
    return turns


def _blocks(message: Message) -> list[dict[str, Any]]:
    text = message.get("content") or ""
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}]
    blocks = message.get(NATIVE, {}).get("messages") or [
        {"type": "text", "text": text},
        *(
            {
                "type": "tool_use",
                "id": call["id"],
                "name": call["function"]["name"],
                "input": json.loads(call["function"]["arguments"]),
            }
            for call in message.get("tool_calls", ())
        ),
    ]
    return [
        block for block in blocks if block.get("type") != "text" or block.get("text", "").strip()
    ]


def completion(reply: dict[str, Any]) -> dict[str, Any]:
    blocks, reason = objects(reply.get("content")), str(reply.get("stop_reason") or "end_turn")
    calls = [block for block in blocks if block.get("type") == "tool_use"]
    message: Message = {
        "content": blocks,
        "tool_calls": [call | {"arguments": call.get("input")} for call in calls],
    }
    if reason == "refusal":
        details = as_object(reply.get("stop_details"))
        message["refusal"] = details.get("explanation") or "it gave no reason"
    if any(block.get("type") in ("thinking", "redacted_thinking") for block in blocks):
        message[NATIVE] = {"messages": [without_nulls(block) for block in blocks]}
    usage = as_object(reply.get("usage"))
    # Its input_tokens leaves out what was read from the cache or written to it.
    read = sum(usage[name] for name in _INPUT if isinstance(usage.get(name), int))
    thinking = as_object(usage.get("output_tokens_details")).get("thinking_tokens")
    return {
        "choices": [{"message": message, "finish_reason": _FINISH_REASONS.get(reason, reason)}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": usage.get("output_tokens"),
            "prompt_tokens_details": {
                "cached_tokens": usage.get("cache_read_input_tokens"),
                "cache_write_tokens": usage.get("cache_creation_input_tokens"),
            },
            "completion_tokens_details": {"reasoning_tokens": thinking},
        },
    }
