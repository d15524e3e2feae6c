"""Tool use for any chat model: each turn is one JSON object of reasoning, tool and arguments."""

import json
from typing import Any

from rubric_assets.files import digest
from rubric_assets.llm.interface import Message
from rubric_assets.llm.schemas import strict_schema

_NO_TOOL = "none"
_REASONING_CHARACTERS = 400


def tool_turn_schema(tools: list[dict[str, Any]]) -> dict[str, Any]:
    arguments = {tool["function"]["name"]: tool["function"].get("parameters") for tool in tools}
    turns = [
        {
            "type": "object",
            "properties": {
                "reasoning": {"type": "string", "minLength": 1, "maxLength": _REASONING_CHARACTERS},
                "tool": {"const": name},
                "arguments": strict_schema(parameters or {"type": "object", "properties": {}}),
            },
        }
        for name, parameters in (arguments | {_NO_TOOL: None}).items()
    ]
    return strict_schema({"anyOf": turns})


def without_tool_roles(messages: list[Message], tools: list[dict[str, Any]]) -> list[Message]:
    """Plain turns that alternate, which every chat template takes."""
    plain: list[Message] = []
    for message in messages:
        role, content = message["role"], message.get("content") or ""
        if role == "tool":
            role, content = "user", f"Result:\n{content}"
        elif calls := message.get("tool_calls"):
            content = "\n".join(_as_turn(content, call["function"]) for call in calls)
        if plain and plain[-1]["role"] == role:
            plain[-1]["content"] += f"\n\n{content}"
        else:
            plain.append({"role": role, "content": content})
    if tools:
        plain[0]["content"] += f"\n\n{_instructions(tools)}"
    return plain


def as_tool_call(text: str) -> Message:
    turn = json.loads(text)
    if turn["tool"] == _NO_TOOL:
        return {"content": turn["reasoning"]}
    function = {"name": turn["tool"], "arguments": json.dumps(turn["arguments"])}
    call = {"id": f"call_{digest(text)[:12]}", "type": "function", "function": function}
    return {"content": turn["reasoning"], "tool_calls": [call]}


def _as_turn(reasoning: str, function: dict[str, Any]) -> str:
    arguments = json.loads(function["arguments"])
    turn = {"reasoning": reasoning, "tool": function["name"], "arguments": arguments}
    return json.dumps(turn, ensure_ascii=False)


def _instructions(tools: list[dict[str, Any]]) -> str:
    lines = ['Each of your turns is a JSON object with "reasoning", "tool" and "arguments". Tools:']
    for function in (tool["function"] for tool in tools):
        names = ", ".join(function.get("parameters", {}).get("properties", {}))
        lines.append(f"- {function['name']}({names}): {function.get('description', '')}")
    lines.append(f"- {_NO_TOOL}(): use no tool; the reasoning is your answer.")
    return "\n".join(lines)
