"""A scripted writer for the loopback server. It quotes the paper: never show it as a result."""

import json
import re

from tests.support.server import schema_of

_SKILL = ["Read every section.", "Write one criterion for each demand.", "Check the rubric."]


def handles(body):
    """Whether a request comes from generation rather than from judging."""
    asked_for = set((schema_of(body) or {}).get("properties", ()))
    return (
        "add_criteria" in _tool_names(body)
        or "stock" in asked_for
        or asked_for in ({"criteria"}, {"steps"})
    )


def respond(body):
    if body.get("tools"):
        return _act(body["messages"])
    if "steps" in schema_of(body)["properties"]:
        return json.dumps({"steps": _SKILL})
    text = "\n".join(message["content"] for message in body["messages"])
    paper = re.search(r"<paper>(.*)</paper>", text, re.DOTALL)[1]
    criteria = _criteria(paper, body["messages"])
    if "stock" in schema_of(body)["properties"]:
        return json.dumps(_grounded(criteria, re.findall(r"(?:Table|Figure) \d+", text)))
    return json.dumps({"criteria": criteria})


def _grounded(criteria, exhibits):
    part = {"id": "all", "kind": "component", "name": "The method", "importance": 5}
    aside = [
        part | {"id": label, "name": label, "set_aside": "Scripted."}
        for label in sorted(set(exhibits))
    ]
    quoted = [criterion | {"part": "all", "quote": criterion["text"]} for criterion in criteria]
    return {"stock": [part, *aside], "criteria": quoted, "results_percent": 35}


def tool_call(name, **arguments):
    call = {"name": name, "arguments": json.dumps(arguments)}
    return {
        "content": f"Next I call {name}.",
        "tool_calls": [{"id": f"call_{name}", "type": "function", "function": call}],
    }


def _tool_names(body):
    return [tool["function"]["name"] for tool in body.get("tools", ())]


def _act(messages):
    """Read a part, add its criteria, and so on; then check and close."""
    last = messages[-1]["content"]
    calls = [call["function"] for m in messages for call in m.get("tool_calls") or ()]
    if not calls and "dropped" not in messages[1]["content"]:
        return tool_call("list_files")
    if calls and calls[-1]["name"] == "check_rubric":
        return "The rubric is in rubric.json."
    if not calls or calls[-1]["name"] == "read_file":
        return tool_call("add_criteria", criteria=_criteria(last, messages))
    parts = re.search(r"paper\.md \((\d+) parts\)", messages[1]["content"])
    read = [json.loads(call["arguments"])["part"] for call in calls if call["name"] == "read_file"]
    if dropped := re.search(r"the next is (\d+)|read all of the paper\. ", messages[1]["content"]):
        read.append(int(dropped[1]) - 1 if dropped[1] else float("inf"))
    following = max(read, default=0) + 1
    if following <= (int(parts[1]) if parts else 1):
        return tool_call("read_file", path="paper.md", part=following)
    return tool_call("check_rubric")


def _criteria(paper, messages):
    """Twelve sentences at most. Which ones depends on the prompt, so that settings differ."""
    sentences = re.findall(r"[A-Z][^.\n|#]{40,200}\.", paper)
    stride = max(1, len(sentences) // 12)
    chosen = sentences[len(messages[0]["content"]) % stride :: stride][:12]
    own = re.findall(r'^- "(.+)" \(\w+\)', messages[0]["content"], re.MULTILINE)
    kinds = dict(enumerate(own * 3))
    return [
        {
            "text": sentence,
            "category": kinds.get(n % 3)
            or ("Result Analysis" if " than " in sentence else "Code Development"),
            "importance": 1 + len(sentence) % 5,
        }
        for n, sentence in enumerate(chosen)
    ]
