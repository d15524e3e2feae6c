"""OpenAI's Responses API, with nothing stored at the provider."""

from typing import Any

from rubric_assets.llm.interface import Message
from rubric_assets.llm.wire import CACHE, NATIVE, as_object, objects, without_nulls
from rubric_assets.llm.wire.chat import BREAKPOINT

RENAMED = {
    "max_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
    "reasoning_effort": "reasoning.effort",
    "verbosity": "text.verbosity",
    "response_format": "text.format",
}


def request(body: dict[str, Any], carry_reasoning: bool) -> dict[str, Any]:
    sent: dict[str, Any] = {"store": False} | body
    sent["input"] = [item for message in sent.pop("messages") for item in _items(message)]
    include = ["message.output_text.logprobs"] if sent.pop("logprobs", False) else []
    if "tools" in sent:
        # Strict is the default here, and would make optional arguments required.
        sent["tools"] = [
            {"type": "function", "strict": False} | t["function"] for t in sent["tools"]
        ]
        include += ["reasoning.encrypted_content"] if carry_reasoning else []
    if include:
        sent["include"] = [*sent.get("include", ()), *include]
    if "response_format" in sent:
        sent["response_format"] = {"type": "json_schema", **sent["response_format"]["json_schema"]}
    for name in [name for name in RENAMED if name in sent]:
        outer, _, inner = RENAMED[name].partition(".")
        value = sent.pop(name)
        sent[outer] = as_object(sent.get(outer)) | {inner: value} if inner else value
    return sent


def _items(message: Message) -> list[dict[str, Any]]:
    role, content = message["role"], message.get("content")
    if native := message.get(NATIVE, {}).get("responses"):
        return list(native)
    if role == "tool":
        return [
            {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
        ]
    if message.get(CACHE):
        content = [{"type": "input_text", "text": content, **BREAKPOINT}]
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]}
        for call in message.get("tool_calls", ())
    ]
    return [{"role": role, "content": content}, *calls] if content else calls


def completion(response: dict[str, Any]) -> dict[str, Any]:
    items = objects(response.get("output"))
    said = [item for item in items if item.get("type") == "message"]
    final = [item for item in said if item.get("phase") != "commentary"] or said
    parts = [part for item in final for part in objects(item.get("content"))]
    calls = [item for item in items if item.get("type") == "function_call"]
    message = {
        "content": "".join(str(part.get("text") or "") for part in parts),
        "refusal": next((part["refusal"] for part in parts if part.get("refusal")), None),
        "tool_calls": [call | {"id": call.get("call_id")} for call in calls],
    }
    thoughts = [item for item in items if item.get("type") == "reasoning"]
    # An item that is only an id refers to what the provider was told not to store.
    whole = all(item.get("encrypted_content") or item.get("content") for item in thoughts)
    if whole and (thoughts or any(item.get("phase") for item in said)):
        message[NATIVE] = {"responses": [without_nulls(item) for item in items]}
    logprobs = [token for part in parts for token in objects(part.get("logprobs"))]
    choice = {
        "message": message,
        "finish_reason": _finish_reason(response) or ("tool_calls" if calls else "stop"),
        "logprobs": {"content": logprobs},
    }
    usage = as_object(response.get("usage"))
    details = {
        "prompt_tokens_details": usage.get("input_tokens_details"),
        "completion_tokens_details": usage.get("output_tokens_details"),
    }
    return {"choices": [choice], "usage": usage | details, "error": response.get("error")}


def _finish_reason(response: dict[str, Any]) -> str | None:
    if response.get("status") == "incomplete":
        reason = as_object(response.get("incomplete_details")).get("reason")
        return "content_filter" if reason == "content_filter" else "length"
    return None if response.get("status") in ("completed", None) else "error"
