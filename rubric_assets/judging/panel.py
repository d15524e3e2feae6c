"""From models' rulings to one judgment a criterion: votes, second looks and escalation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rubric_assets.errors import CallError
from rubric_assets.judging.case_builder import CaseBuilder
from rubric_assets.judging.citations import check_citation
from rubric_assets.judging.concurrency import finish_all, in_background
from rubric_assets.judging.evidence.kinds import kind_at
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.prompting import Case
from rubric_assets.judging.replies import Ruling, ruling_schema, rulings_in
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model, Request

_ONLY_PROSE = " [Failed: the judge cited only prose, which is no evidence of code.]"


@dataclass(frozen=True)
class _Vote:
    judgment: Judgment
    doubtful: bool = False
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class Panel:
    """Its judgments have no criterion id yet: several criteria may be the same query."""

    builder: CaseBuilder
    models: Mapping[str, Model]

    async def decide(self, case: Case, request: Request) -> list[Judgment]:
        options = self.builder.options
        ballots = await finish_all(
            self._ballot(self.models[name], case, replace(request, repeat=repeat))
            for name in options.voters
            for repeat in range(options.repeats)
        )
        return await finish_all(
            self._settle(query, votes)
            for query, votes in zip(case.queries, zip(*ballots, strict=True), strict=True)
        )

    async def _settle(self, query: Query, votes: Sequence[_Vote]) -> Judgment:
        judgment = _majority([vote.judgment for vote in votes])
        stronger = self.builder.options.escalate_to
        if stronger is None or not _in_doubt(judgment, votes):
            return judgment
        (case,) = await in_background(self.builder.cases, [query])
        (vote,) = await self._ballot(self.models[stronger], case, self.builder.request(case))
        call_ids = judgment.call_ids + vote.judgment.call_ids
        return replace(
            vote.judgment, agreement=judgment.agreement, escalated=True, call_ids=call_ids
        )

    async def _ballot(self, model: Model, case: Case, request: Request) -> list[_Vote]:
        votes = await self._ask(model, case, request)

        async def looked_again(query: Query, vote: _Vote) -> _Vote:
            if vote.judgment.verdict != "fail" or not vote.missing:
                return vote
            wider = await in_background(self.builder.widened, query, case.evidence, vote.missing)
            if wider is None:
                return vote
            again = replace(self.builder.request(wider), repeat=request.repeat)
            (second,) = await self._ask(model, wider, again)
            call_ids = vote.judgment.call_ids + second.judgment.call_ids
            return replace(second, judgment=replace(second.judgment, call_ids=call_ids))

        if not self.builder.options.more_evidence:
            return votes
        return await finish_all(map(looked_again, case.queries, votes))

    async def _ask(self, model: Model, case: Case, request: Request) -> list[_Vote]:
        try:
            answer = await model.structured(request, ruling_schema(len(case.queries)))
        except CallError as error:
            call_ids = tuple(getattr(error, "call_ids", ()))
            return [_Vote(Judgment("", "error", str(error), call_ids=call_ids))] * len(case.queries)
        return [
            _Vote(
                replace(self._checked(ruling, query, case), call_ids=answer.call_ids),
                ruling.doubtful,
                tuple(filter(str.strip, ruling.missing)),
            )
            for query, ruling in zip(case.queries, rulings_in(answer.value), strict=True)
        ]

    def _checked(self, ruling: Ruling, query: Query, case: Case) -> Judgment:
        files = self.builder.repository.files
        citations = tuple(
            check_citation(cited.path, cited.quote, case.evidence, files)
            for cited in ruling.citations
        )
        kinds = {kind_at(c.path, files[c.path], c.start_line) for c in citations if c.holds}
        if ruling.verdict == "pass" and query.need == "code" and kinds == {"prose"}:
            return Judgment("", "fail", ruling.reasoning + _ONLY_PROSE, citations)
        unsupported = ruling.verdict == "pass" and not kinds
        return Judgment("", ruling.verdict, ruling.reasoning, citations, unsupported)


def _majority(judgments: Sequence[Judgment]) -> Judgment:
    """A tie fails. An error is no vote."""
    call_ids = tuple(dict.fromkeys(call for judgment in judgments for call in judgment.call_ids))
    passes = [judgment for judgment in judgments if judgment.verdict == "pass"]
    fails = [judgment for judgment in judgments if judgment.verdict == "fail"]
    winners = passes if len(passes) > len(fails) else fails
    cast = len(passes) + len(fails)
    best = min(winners or judgments, key=lambda judgment: judgment.unsupported)
    if 0 < cast < len(judgments):
        best = replace(best, reasoning=f"{best.reasoning} [{cast} of {len(judgments)} votes came.]")
    return replace(best, agreement=len(winners) / cast if cast > 1 else None, call_ids=call_ids)


def _in_doubt(judgment: Judgment, votes: Sequence[_Vote]) -> bool:
    split = judgment.agreement is not None and judgment.agreement < 1
    unsure = any(vote.doubtful for vote in votes)
    return split or unsure or judgment.unsupported or judgment.verdict == "error"
