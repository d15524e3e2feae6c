"""OpenAI's chat completions, and the changes that some servers need."""

import json
from contextlib import suppress
from typing import Any

from rubric_assets.llm.interface import Message
from rubric_assets.llm.wire import CACHE, NATIVE, as_object, objects

BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def request(body: dict[str, Any]) -> dict[str, Any]:
    return body | {"messages": [_message(message) for message in body["messages"]]}


def _message(message: Message) -> Message:
    plain = {name: value for name, value in message.items() if name not in (CACHE, NATIVE)}
    if message.get(CACHE):
        plain["content"] = [{"type": "text", "text": message["content"], **BREAKPOINT}]
    return plain


def without_system_role(messages: list[Message]) -> list[Message]:
    """Templates that have no such role also want the two others to take turns."""
    turns: list[Message] = []
    for message in messages:
        turn = message | {"role": "user"} if message["role"] == "system" else message
        if turns and turn["role"] == turns[-1]["role"] == "user":
            turn = turn | {"content": f"{turns.pop()['content']}\n\n{turn['content']}"}
        turns.append(turn)
    return turns


def with_reasoning_content(messages: list[Message]) -> list[Message]:
    return [{"reasoning_content": ""} | m if m["role"] == "assistant" else m for m in messages]


def without_number_enums(schema: Any) -> Any:
    """The choices move to the description."""
    if isinstance(schema, list):
        return [without_number_enums(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {name: without_number_enums(part) for name, part in schema.items()}
    choices = plain.get("enum")
    if isinstance(choices, list) and any(isinstance(choice, int | float) for choice in choices):
        listed = ", ".join(map(json.dumps, plain.pop("enum")))
        plain["description"] = f"{plain.get('description', '')} One of {listed}.".strip()
    return plain


def joined_stream(events: str) -> dict[str, Any] | None:
    """The completion that server-sent events spell out. None if they break off."""
    body: dict[str, Any] = {}
    message: Message = {"role": "assistant"}
    calls: dict[str, dict[str, Any]] = {}
    finish_reason = None
    for chunk in _chunks(events):
        body |= {name: value for name, value in chunk.items() if value}
        for choice in objects(chunk.get("choices"))[:1]:
            finish_reason = choice.get("finish_reason") or finish_reason
            delta = as_object(choice.get("delta"))
            _extend(message, delta, "content", "reasoning_content", "refusal")
            for part in objects(delta.get("tool_calls")):
                call = calls.setdefault(str(part.get("index", part.get("id"))), {"function": {}})
                call["id"] = call.get("id") or part.get("id")
                _extend(call["function"], as_object(part.get("function")), "name", "arguments")
    if not (finish_reason or "error" in body or events.rstrip().endswith("[DONE]")):
        return None
    message |= {"tool_calls": list(calls.values())} if calls else {}
    return body | {"choices": [{"message": message, "finish_reason": finish_reason}]}


def _chunks(events: str) -> list[dict[str, Any]]:
    chunks = []
    for line in events.split("\n"):
        if line.startswith("data:"):
            with suppress(ValueError, RecursionError):
                chunks.append(as_object(json.loads(line.removeprefix("data:"))))
    return chunks


def _extend(whole: dict[str, Any], delta: dict[str, Any], *names: str) -> None:
    for name in names:
        if isinstance(delta.get(name), str):
            whole[name] = whole.get(name, "") + delta[name]
