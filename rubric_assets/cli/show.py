import json
import re
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.output import json_option, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.project import Project

if TYPE_CHECKING:
    from rubric_assets.llm.store import Record, ResponseStore

_NO_REQUEST = "This reply was stored in format 1, which kept no requests. A replay can add it."


@click.command()
@click.argument("call_id")
@json_option
def show(call_id: str, as_json: bool) -> None:
    """Show one call as it was sent and answered.

    CALL_ID, or the start of it, is from the call_ids of a verdict or a rubric, or from llm_calls.
    """
    from rubric_assets.llm.replies import Completion
    from rubric_assets.llm.store import ResponseStore

    store = ResponseStore(Project().responses)
    record = _find(store, call_id)
    request, completion = store.request(record), Completion.parse(record.raw_reply)
    facts = {name: value for name, value in vars(record).items() if name != "request_outline"}
    messages = request and _messages(request)
    tool_calls = completion.reply().message.get("tool_calls", [])
    if as_json:
        said = {"messages": messages, "reply": completion.content, "tool_calls": tool_calls}
        print_json(facts | said | {"request": request, "note": None if request else _NO_REQUEST})
        return
    del facts["raw_reply"]
    print_text("\n".join(f"{name}: {value}" for name, value in facts.items() if value is not None))
    if request is None:
        print_text(f"\n{_NO_REQUEST}")
    else:
        rest = {k: v for k, v in request.items() if k not in ("messages", "input", "system")}
        print_text(f"sent with: {json.dumps(rest, ensure_ascii=False)}")
    reply = {"role": "reply", "content": completion.content, "tool_calls": tool_calls}
    for message in [*(messages or ()), reply]:
        print_text(f"\n--- {message.get('role') or message.get('type')}\n{_as_text(message)}")


def _find(store: "ResponseStore", typed: str) -> "Record":
    start = typed.strip().strip("[]\"',").lower()
    if not re.fullmatch(r"[0-9a-f]+", start):
        raise InputError(f"{typed!r} is not a call's id, which has 32 digits from 0 to f")
    if record := store.get(start):
        return record
    keys = {key for key in (*store.fresh_keys(), *store.filed_keys()) if key.startswith(start)}
    if len(keys) > 1:
        raise InputError(f"{len(keys)} calls start with {start}; give more of the id")
    if keys and (record := store.get(keys.pop())):
        return record
    if failure := store.failure(start):
        raise InputError(f"call {start} got no reply: {failure}")
    raise InputError(f"{store.root} has no call {start}; run this in the folder that made it")


def _messages(request: dict[str, Any]) -> list[dict[str, Any]]:
    """The Responses API calls them input, and Anthropic's keeps the first one apart."""
    system = [{"role": "system", "content": request["system"]}] if request.get("system") else []
    return [*system, *request.get("messages", request.get("input", []))]


def _as_text(message: dict[str, Any]) -> str:
    content = message.get("content") or []
    others = {k: v for k, v in message.items() if v and k not in ("role", "content")}
    parts = [*(content if isinstance(content, list) else [content]), *filter(None, [others])]
    return "\n".join(
        part if isinstance(part, str) else part.get("text") or json.dumps(part, ensure_ascii=False)
        for part in parts
    )
