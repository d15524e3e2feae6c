"""From models' rulings to one judgment: checked citations, the majority, and escalation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rubric_assets.errors import CallError
from rubric_assets.judging.citations import check_citation
from rubric_assets.judging.evidence.kinds import kind_at
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.replies import Ruled
from rubric_assets.judging.verdicts import Judgment

_ONLY_PROSE = " [Failed: the judge cited only prose, which is no evidence of code.]"


def checked(
    ruling: Ruled, query: Query, shown: Sequence[Passage], files: Mapping[str, str]
) -> Judgment:
    citations = tuple(check_citation(c.path, c.quote, shown, files) for c in ruling.citations)
    judgment = Judgment("", ruling.verdict, ruling.reasoning, citations, doubtful=ruling.doubtful)
    kinds = {kind_at(c.path, files[c.path], c.start_line) for c in citations if c.holds}
    if ruling.verdict == "pass" and query.need == "code" and kinds == {"prose"}:
        return replace(judgment, verdict="fail", reasoning=ruling.reasoning + _ONLY_PROSE)
    return replace(judgment, unsupported=ruling.verdict == "pass" and not kinds)


def no_verdict(error: CallError) -> Judgment:
    return Judgment("", "error", str(error), call_ids=tuple(getattr(error, "call_ids", ())))


def after(earlier: Judgment, later: Judgment) -> Judgment:
    """The later judgment, with the calls of both."""
    return replace(later, call_ids=tuple(dict.fromkeys(earlier.call_ids + later.call_ids)))


def majority(votes: Sequence[Judgment]) -> Judgment:
    """A tie fails. An error is no vote. Doubt in any vote, or a split, is doubt."""
    call_ids = tuple(dict.fromkeys(call for vote in votes for call in vote.call_ids))
    passes = [vote for vote in votes if vote.verdict == "pass"]
    fails = [vote for vote in votes if vote.verdict == "fail"]
    winners = passes if len(passes) > len(fails) else fails
    cast = len(passes) + len(fails)
    best = min(winners or votes, key=lambda vote: vote.unsupported)
    if 0 < cast < len(votes):
        best = replace(best, reasoning=f"{best.reasoning} [{cast} of {len(votes)} votes came.]")
    return replace(
        best,
        agreement=len(winners) / cast if cast > 1 else None,
        doubtful=len(winners) < cast or any(vote.doubtful for vote in votes),
        call_ids=call_ids,
    )


def needs_escalation(judgment: Judgment) -> bool:
    return judgment.doubtful or judgment.unsupported or judgment.verdict == "error"


def overruled(judgment: Judgment, stronger: Judgment) -> Judgment:
    return replace(after(judgment, stronger), agreement=judgment.agreement, escalated=True)
