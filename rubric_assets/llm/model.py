"""Asking a model until its reply is usable.

The n-th asking of a request has its own key, which depends on the request and on n alone. So a
rerun walks through the same stored replies, whatever has been learnt about the endpoint since.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import cast

from pydantic import BaseModel

from rubric_assets.errors import CallError
from rubric_assets.files import digest
from rubric_assets.llm.call import Call, Labels
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.dialect import Dialect, SchemaIn
from rubric_assets.llm.draft import Draft, Rejected
from rubric_assets.llm.interface import Answer, Reply, Request, Schema, Value
from rubric_assets.llm.parsing import read_structured, without_reasoning
from rubric_assets.llm.replies import CUT_OFF, Completion
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.llm.session_state import SessionState
from rubric_assets.llm.store import Record
from rubric_assets.llm.tokens import estimate_tokens, request_tokens

_ASKINGS = 3
_LEAST_MORE_ROOM = 4096
_SMALLEST_CUT_PROMPT = 400


def request_key(config: ModelConfig, request: Request, schema: type[BaseModel] | None) -> str:
    return digest(
        config.identity,
        request.messages,
        request.tools,
        reply_schema(schema) if schema else None,
        request.repeat,
        request.top_logprobs,
        request.reply_tokens if config.traits.in_process else None,
    )


class UnusableReplyError(CallError):
    """Replies came and were paid for, but none of them was an answer."""

    def __init__(self, message: str, call_ids: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.call_ids = call_ids


@dataclass
class StoredModel:
    config: ModelConfig
    labels: Labels
    state: SessionState
    dialect: Dialect
    obtain: Callable[[Call], Awaitable[Record]]
    has_reply: Callable[[Call], bool]
    former: ModelConfig | None = None
    """The same model, as an earlier release keyed it."""

    def warn(self, message: str) -> None:
        self.state.warn_once(message, f"{self.config.model}: {message}")

    async def chat(
        self, request: Request, check: Callable[[Reply], object] | None = None
    ) -> Answer[Reply]:
        def read(completion: Completion) -> Reply:
            reply = completion.reply()
            if not reply.text and not reply.tool_calls:
                raise ValueError("the reply is empty")
            if check:
                check(reply)
            return reply

        return await self._ask(request, None, read)

    async def structured(
        self,
        request: Request,
        schema: type[Schema],
        check: Callable[[Schema], None] | None = None,
    ) -> Answer[Schema]:
        def read(completion: Completion) -> Schema:
            value = read_structured(completion.content, schema)
            if check:
                check(value)
            return value

        return await self._ask(request, schema, read)

    async def _ask(
        self, request: Request, schema: type[BaseModel] | None, read: Callable[[Completion], Value]
    ) -> Answer[Value]:
        first_key = request_key(self.config, request, schema)
        if self.former and self.state.store.has(key := request_key(self.former, request, schema)):
            first_key = key
        keys: list[str] = []
        rejected: list[Rejected] = []
        allowed, may_extend = _ASKINGS, self.state.ask_again
        for asking in count():
            key = digest(first_key, asking) if asking else first_key
            record = self.state.store.get(key)
            if record is None:
                if may_extend:
                    allowed, may_extend = asking + _ASKINGS, False
                call = self._call(key, request, schema, rejected)
                if asking >= allowed and not self.has_reply(call):
                    break
                record = await self.obtain(call)
            elif record.request_outline is None and not asking and not request.top_logprobs:
                # Stored in format 1. Only of such a call do its key and record give the whole body.
                draft = self._call(key, request, schema, []).draft
                draft.schema_in = cast("SchemaIn | None", record.schema_in)
                self.state.store.add_request(key, draft.body())
            keys.append(key)
            try:
                value = read(self._whole_completion(record))
            except ValueError as error:
                rejected.append(Rejected(record, str(error)))
                continue
            self._learn(record, rejected)
            return Answer(value, tuple(keys))
        raise UnusableReplyError(
            f"{self.config.model}: no usable reply in {len(rejected)} tries: "
            f"{rejected[-1].problem}. The replies are stored; --ask-again pays for new ones",
            tuple(keys),
        )

    def _call(
        self, key: str, request: Request, schema: type[BaseModel] | None, rejected: list[Rejected]
    ) -> Call:
        draft = Draft(self.config, self.dialect, request, reply_schema(schema) if schema else None)
        draft.prefix = request.messages[:-1]
        if rejected:
            draft.rejected = tuple(rejected)
            draft.request = _with_complaint(request, rejected[-1])
        if rejected and not self.config.traits.in_process:
            draft.more_room = _more_room(rejected)
            draft.schema_in = _next_schema_in(rejected[-1].record) if schema else None
        return Call(key, self.labels, draft, request_tokens(draft.request, schema), bool(rejected))

    def _whole_completion(self, record: Record) -> Completion:
        self._warn_about(record)
        completion = Completion.parse(record.raw_reply)
        if completion.cut_off:
            raise ValueError("the reply was cut off at the limit on output tokens")
        if completion.refusal:
            raise ValueError(completion.refusal)
        return completion

    def _learn(self, good: Record, rejected: list[Rejected]) -> None:
        if good.schema_in == "response_format":
            self.dialect.learn("response_format")
        elif good.schema_in == "prompt":
            self.dialect.learn("prompt")
        elif good.schema_in == "both" and rejected:
            self.dialect.learn("both")

    def _warn_about(self, record: Record) -> None:
        name, sent, counted = self.config.model, record.estimated_input_tokens, record.input_tokens
        if counted and sent > _SMALLEST_CUT_PROMPT and counted < 0.55 * sent:
            self.state.warn_once(
                f"{name} prompt",
                f"{name}: the server seems to have cut the prompt: it counted {counted:,} tokens "
                f"of about {sent:,} sent. Raise its context length, or lower context_tokens",
            )
        if record.finish_reason in CUT_OFF:
            self.state.warn_once(
                f"{name} reply",
                f"{name}: a reply was cut off, and is asked for again with more room. "
                "A higher max_tokens in the model's params saves such calls",
            )
        if record.finish_reason == "wrapped_up":
            self.state.warn_once(
                f"{name} reply",
                f"{name}: long replies are brought to an early end. "
                "A higher max_tokens in the model's params gives them more room",
            )
        if self.labels.endpoint.startswith("command"):
            if self.labels.endpoint not in ("command", record.endpoint):
                self.state.warn_once(
                    f"{name} endpoint",
                    f"{name}: replaying replies that another command gave. "
                    "If this one runs another model, change `model` in the spec",
                )
        elif record.endpoint != self.labels.endpoint and not self.config.revision:
            self.state.warn_once(
                f"{name} endpoint",
                f"{name}: replaying replies from {record.endpoint}, not {self.labels.endpoint}. "
                "If these serve different models, write base_url in the spec, or give --base-url",
            )


def _with_complaint(request: Request, last: Rejected) -> Request:
    completion = Completion.parse(last.record.raw_reply)
    said = without_reasoning(completion.content)
    if completion.cut_off or not said:
        return request
    complaint = f"That reply cannot be used: {last.problem}. Give the whole reply again, corrected."
    turns = ({"role": "assistant", "content": said}, {"role": "user", "content": complaint})
    return replace(request, messages=(*request.messages, *turns))


def _more_room(rejected: list[Rejected]) -> int | None:
    cut = [each.record for each in rejected if each.record.finish_reason in CUT_OFF]
    if not cut:
        return None
    last = cut[-1]
    room = last.output_limit or last.output_tokens or estimate_tokens(last.raw_reply)
    return max(2 * room, _LEAST_MORE_ROOM)


def _next_schema_in(last: Record) -> SchemaIn | None:
    completion = Completion.parse(last.raw_reply)
    if completion.cut_off:
        return None
    if last.schema_in == "prompt" or not completion.content.strip():
        return "prompt"
    # Some endpoints take response_format and ignore it.
    return "both"
