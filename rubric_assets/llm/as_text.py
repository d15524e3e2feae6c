"""A request and its reply as plain text, for a chat window or a program."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rubric_assets.files import digest
from rubric_assets.llm.interface import Message
from rubric_assets.llm.parsing import objects_in
from rubric_assets.llm.wire import as_object

_TITLES = {"system": "INSTRUCTIONS", "user": "MESSAGE", "assistant": "YOUR EARLIER REPLY"}
_RESULT, _HOW = "RESULT OF", "HOW TO REPLY"
_HEADING = re.compile(rf"^(=+) (?:{'|'.join([*_TITLES.values(), _RESULT, _HOW])})", re.MULTILINE)
_CALLING = """\
You work through the tools below, which are run for you. To call one or more, reply with one JSON \
object and nothing else, and stop there: their results will come in the next request. \
Once you need no more tools, give your closing reply in their place.

{"tool_calls": [{"name": "<a tool's name>", "arguments": {<as its JSON schema says>}}]}"""


def request_as_text(
    messages: Sequence[Message], tools: Sequence[dict[str, Any]], schema: dict[str, Any] | None
) -> str:
    parts = [*_turns(messages), (_HOW, _reply_format(tools, schema))]
    # A paper or a file that holds one of our headings must not pass for another speaker.
    quoted = (len(rule) for _, text in parts for rule in _HEADING.findall(text))
    rule = "=" * (max(quoted, default=4) + 1)
    return "\n".join(f"{rule} {title} {rule}\n\n{text}\n" for title, text in parts)


def completion_of(text: str, with_tools: bool) -> str:
    """The body of a chat completion. `as_written` keeps the text, whatever is made of it."""
    message: Message = {"role": "assistant", "content": text}
    body: dict[str, Any] = {"as_written": text}
    try:
        if with_tools and (calls := _tool_calls(text)):
            message |= {"content": None, "tool_calls": calls}
    except ValueError as error:
        body["unreadable"] = str(error)
    finish_reason = "tool_calls" if "tool_calls" in message else "stop"
    return json.dumps(body | {"choices": [{"message": message, "finish_reason": finish_reason}]})


def _turns(messages: Sequence[Message]) -> Iterator[tuple[str, str]]:
    called: dict[str, str] = {}
    for message in messages:
        texts = [message.get("content") or ""]
        if calls := message.get("tool_calls"):
            called |= {call["id"]: call["function"]["name"] for call in calls}
            written = [
                {"name": function["name"], "arguments": json.loads(function["arguments"])}
                for function in (call["function"] for call in calls)
            ]
            texts.append(json.dumps({"tool_calls": written}, ensure_ascii=False))
        title = _TITLES.get(message["role"]) or f"{_RESULT} {called[message['tool_call_id']]}"
        yield title, "\n\n".join(filter(None, texts))


def _reply_format(tools: Sequence[dict[str, Any]], schema: dict[str, Any] | None) -> str:
    parts = [_CALLING] if tools else []
    for tool in (each["function"] for each in tools):
        arguments = json.dumps(tool.get("parameters", {}), ensure_ascii=False)
        parts.append(f"{tool['name']}: {tool.get('description', '')}\nArguments: {arguments}")
    if schema is not None:
        parts.append(
            "Answer with one JSON object and nothing else. A code fence around it is fine. "
            f"Its JSON schema:\n\n{json.dumps(schema, indent=2, ensure_ascii=False)}"
        )
    return "\n\n".join(parts) or "Reply in plain text, as the last message asks."


def _tool_calls(text: str) -> list[dict[str, Any]]:
    calls = []
    for found in objects_in(text, ("tool_calls", "tool", "arguments")):
        listed = found.get("tool_calls", [found])
        for call in map(as_object, listed if isinstance(listed, list) else [listed]):
            function = as_object(call.get("function")) or call
            if name := function.get("name") or function.get("tool"):
                given = (function[k] for k in ("arguments", "input", "parameters") if k in function)
                calls.append({"name": name, "arguments": next(given, {})})
    return [
        {"id": f"call_{digest(text, index)[:12]}", "type": "function", "function": call}
        for index, call in enumerate(calls)
    ]
