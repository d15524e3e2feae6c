"""Putting a request in the form that its endpoint accepts."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rubric_assets.files import digest
from rubric_assets.llm.config import LIMIT_PARAMS, ModelConfig
from rubric_assets.llm.dialect import Api, Dialect, Need, SchemaIn
from rubric_assets.llm.interface import Message, Request
from rubric_assets.llm.refusals import Cause, RefusalError
from rubric_assets.llm.store import Record
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.llm.wire import CACHE, NATIVE, chat, messages, responses

PATHS = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}
_FORMAT_PARAMS = ("response_format", "text.format", "output_config.format")
_SCHEMA_WORDS = (*_FORMAT_PARAMS, "json_schema", "schema", "grammar", "structured outputs")
_SHORTEST_CACHED = 1024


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
    prefix: tuple[Message, ...] = ()
    """The leading messages, which other requests may share."""
    api: Api = "chat"
    """Of the last body, as are the needs that it met."""
    _met: frozenset[Need] = frozenset()
    _own_needs: set[Need] = field(default_factory=set)

    def body(self) -> dict[str, Any]:
        dialect = self.dialect
        self.api = (dialect.api_for_tools if self.request.tools else None) or dialect.api
        self._met = frozenset(dialect.needs | self._own_needs)
        return self._body(self._met)

    def batch_line(self, custom_id: str, body: dict[str, Any]) -> bytes:
        """As a line of OpenAI's Batch input."""
        request = {"custom_id": custom_id, "method": "POST", "url": f"/v1{PATHS[self.api]}"}
        return json.dumps(request | {"body": body}).encode() + b"\n"

    @cached_property
    def prefix_key(self) -> str | None:
        """The same for requests that share a prefix long enough to be cached."""
        if self.request.tools or request_tokens(Request(self.prefix)) < _SHORTEST_CACHED:
            return None
        return digest(self.prefix, self.schema)

    def adapt(self, refusal: RefusalError) -> bool:
        """Change what we put into the last body and the endpoint may not take. False if nothing."""
        if refusal.cause not in (Cause.REJECTED, Cause.HICCUP, Cause.ADDRESS, Cause.TOO_LONG):
            return False
        too_long = refusal.cause == Cause.TOO_LONG
        if not too_long and (self._changes_api(refusal) or self._meets_need(refusal)):
            return True
        if self.more_room and (too_long or refusal.names(*LIMIT_PARAMS)):
            self.more_room = None
            return True
        if self.schema is not None and self.schema_in != "prompt" and self._blames_schema(refusal):
            self.schema_in = "prompt"
            return True
        return self._tries_plainer(refusal)

    def _changes_api(self, refusal: RefusalError) -> bool:
        may = self.api == "chat" and self.dialect.may_change_api
        if not may or not Need.RESPONSES.is_shown_by(refusal.message):
            return False
        if self.request.tools:
            self.dialect.api_for_tools = "responses"
        else:
            self.dialect.api = "responses"
        return True

    def _meets_need(self, refusal: RefusalError) -> bool:
        for need in Need:
            if need.is_shown_by(refusal.message) and self._would_change(need):
                # Reasoning is refused for what happened in one conversation.
                own = need == Need.NO_CARRIED_REASONING
                (self._own_needs if own else self.dialect.needs).add(need)
                return True
        return False

    def _tries_plainer(self, refusal: RefusalError) -> bool:
        """Some servers do not say what they reject."""
        if refusal.cause != Cause.REJECTED or refusal.blames(self.config.params):
            return False
        needs = set(filter(self._would_change, (Need.NO_NUMBER_ENUMS, Need.NO_CACHE_MARKS)))
        self._own_needs |= needs
        return bool(needs)

    def _would_change(self, need: Need) -> bool:
        return self._body(self._met | {need}) != self._body(self._met)

    def _blames_schema(self, refusal: RefusalError) -> bool:
        if refusal.names(*_FORMAT_PARAMS[1:]):
            return True
        if refusal.cause == Cause.TOO_LONG or refusal.blames(self.config.params):
            return False
        unexplained = refusal.cause == Cause.REJECTED and not self.dialect.follows_format
        return unexplained or bool(refusal.names(*_SCHEMA_WORDS))

    def _body(self, needs: frozenset[Need]) -> dict[str, Any]:
        if self.schema is not None:
            self.schema_in = self.schema_in or self.dialect.schema_in
        turns = self._messages(needs)
        body: dict[str, Any] = {"model": self.config.model, "messages": turns}
        body |= self.config.params | self._our_params(needs)
        if tools := list(self.request.tools):
            body["tools"] = (
                chat.without_number_enums(tools) if Need.NO_NUMBER_ENUMS in needs else tools
            )
        if self.schema is not None and self.schema_in != "prompt":
            described = {"name": "reply", "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        if self.api == "messages":
            return messages.request(body, self.request.reply_tokens)
        if any(CACHE in turn for turn in turns):
            # Otherwise the part that varies is written to the cache too, at a higher price.
            body.setdefault("prompt_cache_options", {"mode": "explicit"})
            body.setdefault("prompt_cache_key", self.prefix_key)
        if self.api == "responses":
            return responses.request(body, Need.NO_CARRIED_REASONING not in needs)
        return chat.request(body)

    def _messages(self, needs: frozenset[Need]) -> list[Message]:
        turns = list(self.request.messages)
        if self.dialect.marks_cache and Need.NO_CACHE_MARKS not in needs:
            for index in self._cache_ends():
                turns[index] = turns[index] | {CACHE: True}
        if self.schema is not None and self.schema_in != "response_format":
            turns = _with_schema(turns, self.schema)
        if Need.NO_CARRIED_REASONING in needs:
            turns = [turn | {NATIVE: {}} for turn in turns]
        if Need.REASONING_CONTENT in needs:
            turns = chat.with_reasoning_content(turns)
        return chat.without_system_role(turns) if Need.NO_SYSTEM_ROLE in needs else turns

    def _cache_ends(self) -> set[int]:
        turns = self.request.messages
        said = [index for index, turn in enumerate(turns) if turn["role"] != "assistant"]
        if not self.request.tools:
            return set([i for i in said if i < len(self.prefix)][-1:] if self.prefix_key else ())
        if self.api != "messages":
            return set()  # OpenAI by itself caches a conversation up to its last message.
        # The brief outlasts a shortened history. Then the last turn, to read, and this, to write.
        ends = [index for index in said if index + 1 not in said]
        return {*ends[:1], *ends[-2:]}

    def _our_params(self, needs: frozenset[Need]) -> dict[str, Any]:
        params: dict[str, Any] = {}
        if self.request.top_logprobs and Need.NO_LOGPROBS not in needs:
            params |= {"logprobs": True, "top_logprobs": self.request.top_logprobs}
        if self.more_room:
            usual = "max_completion_tokens" if Need.MAX_COMPLETION_TOKENS in needs else "max_tokens"
            name = next((name for name in LIMIT_PARAMS if name in self.config.params), usual)
            params[name] = self.more_room
        if isinstance(seed := self.config.params.get("seed"), int):
            params["seed"] = seed + self.request.repeat  # One seed would make all repeats alike.
        return params | ({"stream": False} if Need.STREAM_FALSE in needs else {})


def _with_schema(turns: list[Message], schema: dict[str, Any]) -> list[Message]:
    """At the end, which keeps the prefix that providers cache, and the roles alternating."""
    demand = f"Reply with one JSON object and nothing else. Its JSON schema:\n{json.dumps(schema)}"
    *earlier, last = turns
    if last["role"] == "user" and isinstance(last["content"], str):
        return [*earlier, last | {"content": f"{last['content']}\n\n{demand}"}]
    return [*turns, {"role": "user", "content": demand}]
