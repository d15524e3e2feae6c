"""Calls that a run would make."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rubric_assets.files import digest
from rubric_assets.generation.write import Estimate
from rubric_assets.judging.baselines import SAMPLES
from rubric_assets.judging.judge import PlannedCall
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

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(
            self.model,
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.stored_calls + other.stored_calls,
        )

    def times(self, factor: Range) -> "Forecast":
        return Forecast(
            self.model, self.calls * factor, self.input_tokens * factor, self.output_tokens * factor
        )


def forecast_writing(model: str, estimate: Estimate) -> Forecast:
    return Forecast(model, estimate.calls, estimate.input_tokens, estimate.output_tokens)


def forecast_judging(
    calls: Iterable[PlannedCall], spec: Spec, session: Session | None, seen: set[str]
) -> Iterator[Forecast]:
    """Pass the same `seen` for all of a paper's calls: a repeated request is paid once."""
    for call in calls:
        name, request = call.model_name, call.request
        key = digest(name, request.messages, request.repeat)
        if key in seen:
            continue
        seen.add(key)
        if session and session.is_stored(spec.models[name], request, call.schema):
            yield Forecast(name, stored_calls=1)
            continue
        first = Forecast(
            name,
            Range.exactly(1),
            Range.exactly(request_tokens(request, call.schema)),
            Range(request.reply_tokens * _SHORTEST_REPLY, request.reply_tokens),
        )
        # Without log probabilities, G-Eval samples.
        yield first.times(Range(1, SAMPLES)) if request.top_logprobs else first
        if spec.judge.more_evidence:
            # A second look reads the first evidence and about as much again.
            yield replace(first, input_tokens=first.input_tokens * Range.exactly(2)).times(
                Range(0, 1)
            )
        if spec.judge.escalate_to and name == spec.judge.model and request.repeat == 0:
            yield replace(first, model=spec.judge.escalate_to).times(Range(0, 1))
