"""Calls that a run would make."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from rubric_assets.files import digest
from rubric_assets.generation.write import Estimate
from rubric_assets.judging.examiner import PlannedCall
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.session import Session
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.ranges import Range
from rubric_assets.spec.model import Spec

_NOTHING = Range()
_SHORTEST_REPLY = 0.25  # as a share of the expected one


@dataclass(frozen=True)
class Forecast:
    model: str
    """The spec's name for it."""
    calls: Range = _NOTHING
    input_tokens: Range = _NOTHING
    output_tokens: Range = _NOTHING
    stored_calls: int = 0
    """Calls that are needed and already paid for; they are not among `calls`."""
    cached_tokens: Range = _NOTHING
    """Of the input, what repeats an earlier call's prefix. A provider's cache may still miss."""

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(
            self.model,
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.stored_calls + other.stored_calls,
            self.cached_tokens + other.cached_tokens,
        )

    def times(self, factor: Range) -> "Forecast":
        return Forecast(
            self.model,
            self.calls * factor,
            self.input_tokens * factor,
            self.output_tokens * factor,
            cached_tokens=self.cached_tokens * factor,
        )


def forecast_writing(model: str, estimate: Estimate) -> Forecast:
    return Forecast(model, estimate.calls, estimate.input_tokens, estimate.output_tokens)


def forecast_judging(
    calls: Iterable[PlannedCall], spec: Spec, session: Session | None, seen: set[str]
) -> Iterator[Forecast]:
    return forecast_calls(calls, spec.models, session, seen)


def forecast_calls(
    calls: Iterable[PlannedCall],
    models: Mapping[str, ModelConfig],
    session: Session | None,
    seen: set[str],
) -> Iterator[Forecast]:
    """Pass the same `seen` for all of a paper's calls: a repeated request is paid once."""
    for call in calls:
        name, request = call.model_name, call.request
        key = digest(name, request.messages, request.repeat)
        if key in seen:
            continue
        seen.add(key)
        size = request_tokens(request, call.schema)
        prefix = replace(request, messages=request.messages[:-1])
        cached = request_tokens(prefix, call.schema) if call.shares_prefix else 0
        reply = Range(request.reply_tokens * _SHORTEST_REPLY, request.reply_tokens)
        if session and session.is_stored(models[name], request, call.schema):
            yield Forecast(name, stored_calls=1)
        else:
            prefix_key = digest(name, prefix.messages)
            read = Range.exactly(cached if prefix_key in seen else 0)
            seen.add(prefix_key)
            yield Forecast(name, Range.exactly(1), Range.exactly(size), reply, cached_tokens=read)
        for step in call.follow_ups:
            yield Forecast(
                step.model_name,
                Range.exactly(1),
                Range.exactly(size * step.growth),
                reply,
                cached_tokens=Range.exactly(cached if step.model_name == name else 0),
            ).times(Range(0, step.calls))
