"""The request for a verdict. What most requests share comes first, for providers' prefix caches.

It holds no id, weight, name or line number: only a change that the judge could see is a new call.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby

from rubric_assets.judging.evidence.paper_parts import PaperSearch
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.query import Need, Query
from rubric_assets.llm.interface import Request

_REPLY_TOKENS = 250
ABOUT: dict[Need, str] = {
    "code": "about code",
    "execution": "about execution",
    "result": "about results",
    "writing": "about what the submission says",
}


@dataclass(frozen=True)
class Case:
    """The criteria of one call, and the evidence that they share."""

    queries: tuple[Query, ...]
    evidence: tuple[Passage, ...]


@cache
def prompt(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()


def fenced(label: str, text: str) -> str:
    """The tag is a hash of the text, so the text cannot close its own fence."""
    label = " ".join(label.split())
    tag = hashlib.sha256(f"{label}{text}".encode(errors="replace")).hexdigest()[:10]
    return f"<<< {tag} {label}\n{text}\n>>> {tag}"


def _files(passages: Iterable[Passage]) -> list[str]:
    """In the repository's order, so that requests with like evidence start alike."""
    ordered = sorted(passages, key=lambda passage: (passage.path, passage.start_line))
    return [
        fenced(f"{path} ({kind})", "\n".join(map(_with_scope, of_file)))
        for (path, kind), of_file in groupby(ordered, key=lambda p: (p.path, p.kind))
    ]


def _instructions(own_rules: str | None) -> str:
    """The user's rules take the place of ours, between the task and the reply's format."""
    task, quoting, rules, reply = prompt("judge").split("\n\n")
    return "\n\n".join([task, quoting, own_rules or rules, reply])


def verdict_request(
    case: Case, paper: PaperSearch | None, paper_chars: int, own_rules: str | None = None
) -> Request:
    blocks = [fenced("notes for the judge", paper.notes)] if paper and paper.notes else []
    blocks += ["# Submission", *_files(case.evidence)]
    if paper and (parts := paper.parts(case.queries, paper_chars)):
        blocks += ["# Paper", *(fenced(part.heading, part.text) for part in parts)]
    blocks += _criteria(case.queries)
    return Request(
        messages=(
            {"role": "system", "content": _instructions(own_rules)},
            {"role": "user", "content": "\n\n".join(blocks)},
        ),
        reply_tokens=_REPLY_TOKENS * len(case.queries),
    )


def _with_scope(passage: Passage) -> str:
    where = f" in {'.'.join(passage.scope)}" if passage.scope else ""
    return f"[...{where}]\n{passage.text}"


def _criteria(queries: Sequence[Query]) -> list[str]:
    blocks = []
    context: tuple[str, ...] = ()
    for number, query in enumerate(queries, start=1):
        if query.context != context:
            context = query.context
            blocks.append("\n".join(["# Context", *(f"- {text}" for text in context)]))
        name = f"criterion_{number}" if len(queries) > 1 else "Criterion"
        blocks.append(f"# {name} ({ABOUT[query.need]})\n{query.text}")
    return blocks
