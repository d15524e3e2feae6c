"""What a whole audit is likely to take, worked out without calling a model."""

from dataclasses import replace
from itertools import cycle, islice

from rubric_assets.audit.auditing import Audit
from rubric_assets.audit.checking import CHECK_TOKENS
from rubric_assets.audit.code_side import Observations, code_side_request
from rubric_assets.generation.extract import extract
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.write import Estimate, estimate
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.ranges import Range
from rubric_assets.rubric.model import Rubric

_REPLY_SHARE = Range(0.25, 1)
_CLAIMED_SHARE = 0.6


def forecast(audit: Audit) -> Estimate:
    """Stored replies are counted too."""
    if audit.given:
        return _with(audit.given, audit)
    writing = estimate(audit.paper, SETTINGS["grounded"], audit.model.config, GenerateOptions())
    floor, count = extract(audit.paper), writing.criteria
    least, most = (_with(_stand_in(floor, int(n)), audit) for n in (count.low, count.high))
    return Estimate(
        writing.calls + Range(least.calls.low, most.calls.high),
        writing.input_tokens + Range(least.input_tokens.low, most.input_tokens.high),
        writing.output_tokens + Range(least.output_tokens.low, most.output_tokens.high),
        count,
    )


def _with(rubric: Rubric, audit: Audit) -> Estimate:
    calls = read = written = Range()
    for call in audit.judge.planned_calls(rubric, audit.repository, audit.paper):
        times = Range(1, 1 + sum(step.calls for step in call.follow_ups))
        calls += times
        read += times * Range.exactly(request_tokens(call.request, call.schema))
        written += _REPLY_SHARE * Range.exactly(call.request.reply_tokens)
    if reader := audit.reader:
        claims = _CLAIMED_SHARE * len(rubric.criteria) * CHECK_TOKENS
        times = Range(2, 2 + claims // reader.reply_tokens)
        size = request_tokens(code_side_request(reader), Observations)
        calls += times
        read += times * Range(size, size + reader.question_tokens)
        written += Range(CHECK_TOKENS, claims + reader.reply_tokens / 4)
    return Estimate(calls, read, written, Range.exactly(len(rubric.criteria)))


def _stand_in(floor: Rubric, count: int) -> Rubric:
    """For the rubric that is not written yet."""
    criteria = enumerate(islice(cycle(floor.criteria), count))
    return Rubric(tuple(replace(c, id=str(n), text=f"{n}. {c.text}") for n, c in criteria))
