"""Choosing the tokens of one reply: within its schema, and to an end."""

import re
from typing import Any

import torch
from llguidance import LLMatcher, LLTokenizer

from rubric_assets.errors import CallError
from rubric_assets.llm.local.job import Job, Written

_GRACE_TOKENS = 40
"""Past its limit, a reply may still finish the sentence that it is in."""
_WHOLE_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


class Writer:
    def __init__(self, job: Job, prompt: list[int], vocabulary: LLTokenizer, room: int) -> None:
        self.tokens = list(prompt)
        self.read = 0
        """How many of `tokens` the model has read."""
        self.cached = 0
        self.finish_reason: str | None = None
        self._job, self._vocabulary, self._start = job, vocabulary, len(prompt)
        self._limit = min(job.limit, max(room - 2 * _GRACE_TOKENS, room // 2))
        self._hard_limit = min(2 * job.limit + 512, room)
        self._random = torch.Generator().manual_seed(job.seed)
        self._logprobs: list[dict[str, Any]] = []
        self._steered = False
        self._matcher = None if job.schema is None else _matcher(job.schema, vocabulary)
        self._take_forced()

    @property
    def unread(self) -> list[int]:
        return self.tokens[self.read :]

    def advance(self, logits: torch.Tensor) -> None:
        if self._matcher:
            allowed = torch.frombuffer(
                bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8
            )
            logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
        token = self._sample(logits)
        if token in self._vocabulary.eos_tokens:
            self.finish_reason = "stop"
            return
        overdue = self._length - self._limit
        ending = self._towards_end(token, overdue) if overdue >= 0 else None
        self._steered |= ending is not None and ending != [token]
        self._take(ending or [token], logits if ending is None else None)
        self._take_forced()
        if self._matcher is None and overdue >= 0:
            if overdue >= _GRACE_TOKENS or self._text.endswith((".", "\n")):
                self.finish_reason = "wrapped_up"
        elif self.finish_reason is None and self._length >= self._hard_limit:
            self.finish_reason = "length"

    def written(self) -> Written:
        reason = self.finish_reason or "length"
        return Written(self._text, reason, self._start, self._length, self.cached, self._logprobs)

    @property
    def _length(self) -> int:
        return len(self.tokens) - self._start

    @property
    def _text(self) -> str:
        return self._decode(self.tokens[self._start :])

    def _decode(self, tokens: list[int]) -> str:
        return self._vocabulary.decode_bytes(tokens).decode(errors="ignore")

    def _sample(self, logits: torch.Tensor) -> int:
        if not self._job.temperature:
            return int(logits.argmax())
        top, tokens = logits.topk(64)
        chances = (top / self._job.temperature).softmax(-1)
        chances[chances.cumsum(-1) - chances > self._job.top_p] = 0
        return int(tokens[torch.multinomial(chances, 1, generator=self._random)])

    def _towards_end(self, wanted: int, overdue: int) -> list[int] | None:
        """Tokens that close the open string, list or object, if the schema allows any."""
        if self._matcher is None:
            return None
        if '"' not in _WHOLE_STRING.sub("", self._text):
            endings = ["]", "}"]
        elif '"' in (text := self._decode([wanted])):
            endings = [text[: text.index('"') + 1]]  # The rest of it may open another item.
        else:
            endings = ['"', '."'] if overdue >= _GRACE_TOKENS else []
        options = map(self._vocabulary.tokenize_str, endings)
        return next((o for o in options if self._matcher.validate_tokens(o) == len(o)), None)

    def _take_forced(self) -> None:
        """What the schema leaves no choice about costs no step of its own."""
        if self._matcher is None:
            return
        self._take(self._matcher.compute_ff_tokens(), None)
        if self._matcher.is_error():
            self.finish_reason = "length"
        elif self._matcher.is_stopped():
            self.finish_reason = "wrapped_up" if self._steered else "stop"

    def _take(self, tokens: list[int], logits: torch.Tensor | None) -> None:
        if self._matcher and tokens:
            self._matcher.consume_tokens(tokens)
        self.tokens += tokens
        if self._job.top_logprobs:
            self._logprobs += [self._described(token, logits) for token in tokens]

    def _described(self, token: int, logits: torch.Tensor | None) -> dict[str, Any]:
        def entry(each: int, logprob: float) -> dict[str, Any]:
            return {"token": self._decode([each]), "logprob": logprob}

        if logits is None:
            return entry(token, 0.0) | {"top_logprobs": []}
        logprobs = logits.log_softmax(-1)
        best = logprobs.topk(self._job.top_logprobs).indices.tolist()
        others = [entry(each, float(logprobs[each])) for each in best if logprobs[each].isfinite()]
        return entry(token, float(logprobs[token])) | {"top_logprobs": others}


def _matcher(schema: dict[str, Any], vocabulary: LLTokenizer) -> LLMatcher:
    grammar = LLMatcher.grammar_from_json_schema(
        schema,
        defaults={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "},
    )
    matcher = LLMatcher(vocabulary, grammar, log_level=0)
    if matcher.is_error():
        raise CallError(f"the local model cannot be held to this schema: {matcher.get_error()}")
    return matcher
