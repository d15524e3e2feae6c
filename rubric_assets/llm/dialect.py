"""Putting a request in the form that its endpoint accepts, and learning that form."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from rubric_assets.llm.config import LIMIT_PARAMS, ModelConfig
from rubric_assets.llm.interface import Message, Request
from rubric_assets.llm.refusals import Cause, RefusalError
from rubric_assets.llm.store import Record

SchemaIn = Literal["response_format", "prompt", "both"]
_SCHEMA_WORDS = ("response_format", "json_schema", "schema", "grammar", "structured outputs")
_LOGPROB_PARAMS = ("logprobs", "top_logprobs")


@dataclass
class Dialect:
    """What this run has found out about one endpoint. No key of the store depends on it."""

    schema_in: SchemaIn = "response_format"
    good_replies: Counter[SchemaIn] = field(default_factory=Counter)
    refused: set[str] = field(default_factory=set)
    """Of the parameters that are ours, not the spec's."""

    @classmethod
    def expected_at(cls, address: str) -> "Dialect":
        # Anthropic documents that it ignores response_format.
        return cls("both") if address.startswith("https://api.anthropic.com/") else cls()

    def learn(self, schema_in: SchemaIn) -> None:
        """From a good reply. One that came through response_format outweighs all others."""
        self.good_replies[schema_in] += 1
        if self.follows_format:
            self.schema_in = "response_format"
        elif self.good_replies[schema_in] > 1:  # Once may be chance.
            self.schema_in = schema_in

    @property
    def follows_format(self) -> bool:
        return self.good_replies["response_format"] > 0


@dataclass(frozen=True)
class Rejected:
    record: Record
    problem: str


@dataclass
class Draft:
    """A request whose body is made only as it is sent, with all that is known by then."""

    config: ModelConfig
    dialect: Dialect
    request: Request
    schema: dict[str, Any] | None = None
    schema_in: SchemaIn | None = None
    """Overrides the dialect's."""
    more_room: int | None = None
    """The limit on output to ask for after a reply was cut off."""
    rejected: tuple[Rejected, ...] = ()
    """The replies to earlier askings."""

    def body(self) -> dict[str, Any]:
        request = self.request
        body: dict[str, Any] = {"model": self.config.model, "messages": list(request.messages)}
        body |= self.config.params | self._our_params()
        if request.tools:
            body["tools"] = list(request.tools)
        if self.schema is not None:
            self.schema_in = self.schema_in or self.dialect.schema_in
            if self.schema_in != "response_format":
                body["messages"] = _with_schema(request.messages, self.schema)
            if self.schema_in != "prompt":
                described = {"name": "reply", "strict": True, "schema": self.schema}
                body["response_format"] = {"type": "json_schema", "json_schema": described}
        return body

    def batch_line(self, custom_id: str) -> bytes:
        """As a line of OpenAI's Batch input."""
        request = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions"}
        return json.dumps(request | {"body": self.body()}).encode() + b"\n"

    def adapt(self, refusal: RefusalError, body: dict[str, Any]) -> bool:
        """Leave out what we added to `body` and the endpoint may not take. False if nothing."""
        if refusal.cause not in (Cause.REJECTED, Cause.HICCUP, Cause.ADDRESS, Cause.TOO_LONG):
            return False
        ours = [name for name in body if name not in self.config.params]
        if refusal.names(*_LOGPROB_PARAMS) and "top_logprobs" in ours:
            self.dialect.refused.add("logprobs")
            return True
        limit = next((name for name in LIMIT_PARAMS if name in body), None)
        if limit and self.more_room and (refusal.cause == Cause.TOO_LONG or refusal.names(limit)):
            if limit == "max_tokens" and limit in ours and refusal.names("max_completion_tokens"):
                self.dialect.refused.add(limit)
            else:
                self.more_room = None
            return True
        if "response_format" in body and self._blames_schema(refusal):
            self.schema_in = "prompt"
            return True
        return False

    def _blames_schema(self, refusal: RefusalError) -> bool:
        if refusal.cause == Cause.TOO_LONG or refusal.names(*self.config.params):
            return False
        # Some servers do not say what they reject.
        unexplained = refusal.cause == Cause.REJECTED and not self.dialect.follows_format
        return unexplained or bool(refusal.names(*_SCHEMA_WORDS))

    def _our_params(self) -> dict[str, Any]:
        params: dict[str, Any] = {}
        if self.request.top_logprobs and "logprobs" not in self.dialect.refused:
            params |= {"logprobs": True, "top_logprobs": self.request.top_logprobs}
        if self.more_room:
            usual = LIMIT_PARAMS[1] if "max_tokens" in self.dialect.refused else LIMIT_PARAMS[0]
            params[next((n for n in LIMIT_PARAMS if n in self.config.params), usual)] = (
                self.more_room
            )
        if isinstance(seed := self.config.params.get("seed"), int):
            params["seed"] = seed + self.request.repeat  # One seed would make all repeats alike.
        return params


def _with_schema(messages: tuple[Message, ...], schema: dict[str, Any]) -> list[Message]:
    """At the end, which keeps the prefix that providers cache, and the roles alternating."""
    demand = f"Reply with one JSON object and nothing else. Its JSON schema:\n{json.dumps(schema)}"
    *earlier, last = messages
    if last["role"] == "user" and isinstance(last["content"], str):
        return [*earlier, last | {"content": f"{last['content']}\n\n{demand}"}]
    return [*messages, {"role": "user", "content": demand}]
