"""What a run finds out about the form of request that an endpoint accepts."""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

SchemaIn = Literal["response_format", "prompt", "both"]
Api = Literal["chat", "responses", "messages"]
_OWN_WORDS = 400


class Need(Enum):
    """A change to our requests, with the words of the refusals that call for it."""

    RESPONSES = (
        r"v1/responses|responses (api|endpoint)|not a chat model|chatCompletion operation"
        r"|unsupported_api_for_model|only\b.{0,30}\bresponses\b"
        r"|not (supported|accessible) (in|via|on) (the )?\S*chat/completions"
    )
    NO_SYSTEM_ROLE = (
        r"system.{0,3}(role|message|prompt|instruction)|role\b(?!\W+:\W+system).{0,40}\bsystem\b"
        r"|roles must alternate|developer instruction|only user and assistant"
    )
    REASONING_CONTENT = r"reasoning_content"
    NO_NUMBER_ENUMS = r"\benum\b"
    NO_CACHE_MARKS = r"prompt_cache|cache_control"
    NO_CARRIED_REASONING = r"encrypted.content|signature|thinking.? block|reasoning.? item"
    NO_LOGPROBS = r"logprobs"
    MAX_COMPLETION_TOKENS = r"\bmax_completion_tokens\b"
    STREAM_FALSE = r"(?!)"  # Shown by a reply, not by a refusal.

    def is_shown_by(self, message: str) -> bool:
        # Further on, a refusal may quote the request, and with it a paper or its code.
        return bool(re.search(self.value, message[:_OWN_WORDS], re.IGNORECASE))


@dataclass
class Dialect:
    """No key of the store depends on it."""

    schema_in: SchemaIn = "response_format"
    api: Api = "chat"
    api_for_tools: Api | None = None
    may_change_api: bool = False
    marks_cache: bool = False
    """The provider caches a prefix only where the request marks its end."""
    good_replies: Counter[SchemaIn] = field(default_factory=Counter)
    needs: set[Need] = field(default_factory=set)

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
