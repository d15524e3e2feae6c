"""Short ways to put questions to a model, for tests of the model layer."""

import asyncio
import json
from typing import Literal

import duckdb
from pydantic import BaseModel

from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.llm.ledger import ledger_files
from rubric_assets.llm.session import Session

PASS = json.dumps({"verdict": "pass"})
FAIL = json.dumps({"verdict": "fail"})


class Verdict(BaseModel):
    verdict: Literal["pass", "fail"]


def question(text, **fields):
    return Request(({"role": "user", "content": text},), **fields)


def asked(body):
    return body["messages"][0]["content"].partition("\n")[0]


def questions(count):
    return [f"q{index}" for index in range(count)]


def in_turn(*replies):
    """Answers with each reply in turn, and then keeps to the last."""
    remaining = list(replies)
    return lambda body: remaining.pop(0) if len(remaining) > 1 else remaining[0]


class Asker:
    """Each `ask` is a run of its own on the same store. Errors come back as values."""

    def __init__(self, responses):
        self.responses = responses
        self.warnings = []

    def session(self, experiment="study", **options):
        return Session(self.responses, experiment=experiment, warn=self.warnings.append, **options)

    def ask(self, base_url, requests, *, schema=Verdict, check=None, session=None, **config):
        async def run():
            async with self.session(**session or {}) as opened:
                declared = ModelConfig(**{"model": "m", "base_url": base_url} | config)
                model = opened.model(declared, stage="judge", paper="p")
                prepared = (question(r) if isinstance(r, str) else r for r in requests)
                calls = (
                    model.structured(r, schema, check) if schema else model.chat(r)
                    for r in prepared
                )
                return await asyncio.gather(*calls, return_exceptions=True)

        return asyncio.run(run())

    def one(self, base_url, request="q", **options):
        return self.ask(base_url, [request], **options)[0]

    def ledger(self):
        files = [str(path) for path in ledger_files(self.responses)]
        if not files:
            return []
        rows = duckdb.connect().execute("FROM read_parquet(?) ORDER BY created_at", [files])
        names = [column[0] for column in rows.description]
        return [dict(zip(names, row, strict=True)) for row in rows.fetchall()]


def verdicts(answers):
    return [type(a).__name__ if isinstance(a, Exception) else a.value.verdict for a in answers]


TOOL = {
    "type": "function",
    "function": {
        "name": "read",
        "description": "Reads a file.",
        "parameters": {
            "type": "object",
            "properties": {"depth": {"type": "integer", "enum": [1, 2]}},
        },
    },
}


def about_one_repository(count):
    """As the judge asks: a long prefix, then a last message that varies."""
    prefix = (
        {"role": "system", "content": "Judge."},
        {"role": "user", "content": "x = 1\n" * 1000},
        {"role": "assistant", "content": "Read."},
    )
    return [Request((*prefix, {"role": "user", "content": text})) for text in questions(count)]


def tool_loop(asker, base_url, **config):
    """Every tool call gets a result, until the model calls none. Returns its last reply."""
    messages = ({"role": "system", "content": "Work."}, {"role": "user", "content": "Begin."})
    while True:
        answer = asker.one(base_url, Request(messages, (TOOL,)), schema=None, **config)
        if isinstance(answer, Exception):
            raise answer
        reply = answer.value
        if not reply.tool_calls:
            return reply
        results = (
            {"role": "tool", "tool_call_id": c.id, "content": "Text."} for c in reply.tool_calls
        )
        messages = (*messages, reply.message, *results)
