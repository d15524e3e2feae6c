"""A few tiny calls that show whether a model can do what a study will ask of it."""

import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from rubric_assets.errors import CallError, StopRunError
from rubric_assets.llm.interface import Answer, Message, Model, Request, Value
from rubric_assets.llm.model import UnusableReplyError
from rubric_assets.llm.store import Record, ResponseStore

Status = Literal["works", "fails", "not seen", "skipped"]
_REPLY_TOKENS = 30
_CACHED_LINES = 500  # Providers cache only a prefix of some thousand tokens.
_ROOM_FOR_CACHING = 8000
_TOOL = {
    "type": "function",
    "function": {
        "name": "read_file",
        "description": "Read a file.",
        "parameters": {
            "type": "object",
            "properties": {"path": {"type": "string"}},
            "required": ["path"],
            "additionalProperties": False,
        },
    },
}


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    detail: str


class Ranked(BaseModel):
    text: str
    importance: Literal[1, 2, 3, 4, 5]


class ModelCheck:
    def __init__(self, model: Model, store: ResponseStore) -> None:
        self.call_ids: list[str] = []
        self._model, self._store = model, store
        # A stored reply would say nothing about today's key.
        self._tag = f"This is connection test {uuid.uuid4().hex[:8]}."

    async def findings(self) -> list[Finding]:
        checks: dict[str, Callable[[], Awaitable[tuple[Status, str]]]] = {
            "reply": self._reply,
            "schema": self._schema,
            "tools": self._tools,
            "caching": self._caching,
        }
        findings: list[Finding] = []
        for name, check in checks.items():
            if findings and findings[0].status == "fails":
                findings.append(Finding(name, "skipped", "no reply came"))
                continue
            try:
                findings.append(Finding(name, *await check()))
            except (CallError, StopRunError) as error:
                self.call_ids += error.call_ids if isinstance(error, UnusableReplyError) else ()
                findings.append(Finding(name, "fails", str(error)))
                if isinstance(error, StopRunError) and name != "reply":
                    break  # The session has stopped, and would fail the others for this cause.
        return findings + [
            Finding(name, "skipped", "the calls were stopped")
            for name in list(checks)[len(findings) :]
        ]

    async def _reply(self) -> tuple[Status, str]:
        record = self._record(await self._model.chat(self._request("Reply with the word: ready")))
        usage = "" if record.input_tokens else "; it reports no tokens, so costs will be unknown"
        return "works", f"{record.endpoint} answered in {record.latency_s or 0:.1f} s{usage}"

    async def _schema(self) -> tuple[Status, str]:
        request = self._request("Give the text 'It runs.' the importance 3.")
        answer = await self._model.structured(request, Ranked)
        in_prompt = self._record(answer).schema_in != "response_format"
        tries = f"a valid reply at asking {len(answer.call_ids)}"
        return "works", f"{tries}, with the schema in the prompt" if in_prompt else tries

    async def _tools(self) -> tuple[Status, str]:
        if self._model.config.stepwise or self._model.config.traits.has_files:
            return "skipped", "this model writes rubrics without our tools"
        opening = self._request("Call read_file on note.txt, then say what it holds.").messages
        answer = await self._model.chat(Request(opening, (_TOOL,), reply_tokens=_REPLY_TOKENS))
        self._record(answer)
        if not (calls := answer.value.tool_calls):
            return "fails", "it called no tool, so `scaffold` and `skill` will not work"
        results = ({"role": "tool", "tool_call_id": c.id, "content": "ready"} for c in calls)
        messages = (*opening, answer.value.message, *results)
        self._record(await self._model.chat(Request(messages, (_TOOL,), 0, _REPLY_TOKENS)))
        return "works", "it called a tool and took the result"

    async def _caching(self) -> tuple[Status, str]:
        config = self._model.config
        if not config.traits.key_env or config.context_tokens < _ROOM_FOR_CACHING:
            return "skipped", "only an endpoint with room for a long prompt is tried"
        lines = (f"Line {number} is here to fill the cache." for number in range(_CACHED_LINES))
        system: Message = {"role": "system", "content": "\n".join([self._tag, *lines])}
        for word in ("one", "two"):
            request = self._request(f"Reply with the word: {word}", system)
            record = self._record(await self._model.chat(request))
        if not record.cached_tokens:
            return "not seen", "a repeated prefix was not reported as cached"
        return "works", f"{record.cached_tokens:,} input tokens came from the cache"

    def _request(self, text: str, *earlier: Message) -> Request:
        asked = {"role": "user", "content": f"{self._tag} {text}"}
        return Request((*earlier, asked), reply_tokens=_REPLY_TOKENS)

    def _record(self, answer: Answer[Value]) -> Record:
        self.call_ids += answer.call_ids
        record = self._store.get(answer.call_ids[-1])
        assert record is not None
        return record
