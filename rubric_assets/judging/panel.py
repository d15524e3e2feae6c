"""The votes on criteria that share their passages, with second looks and escalation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rubric_assets.errors import CallError
from rubric_assets.judging import votes
from rubric_assets.judging.case_builder import CaseBuilder
from rubric_assets.judging.concurrency import finish_all, in_background
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.prompting import Case
from rubric_assets.judging.replies import ruling_schema, rulings_in
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model, Request

_Vote = tuple[Judgment, Sequence[str]]
"""With what the judge says that it has not seen."""


@dataclass(frozen=True)
class Panel:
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
            self._settle(query, votes.majority(cast))
            for query, cast in zip(case.queries, zip(*ballots, strict=True), strict=True)
        )

    async def _settle(self, query: Query, judgment: Judgment) -> Judgment:
        stronger = self.builder.options.escalate_to
        if stronger is None or not votes.needs_escalation(judgment):
            return judgment
        (case,) = await in_background(self.builder.cases, [query])
        (vote,) = await self._ballot(self.models[stronger], case, self.builder.request(case))
        return votes.overruled(judgment, vote)

    async def _ballot(self, model: Model, case: Case, request: Request) -> list[Judgment]:
        async def looked_again(query: Query, vote: _Vote) -> Judgment:
            first, missing = vote
            if not (self.builder.options.more_evidence and first.verdict == "fail" and missing):
                return first
            wider = await in_background(self.builder.widened, query, case.evidence, missing)
            if wider is None:
                return first
            again = replace(self.builder.request(wider), repeat=request.repeat)
            ((second, _),) = await self._ask(model, wider, again)
            return votes.after(first, second)

        cast = await self._ask(model, case, request)
        return await finish_all(map(looked_again, case.queries, cast))

    async def _ask(self, model: Model, case: Case, request: Request) -> list[_Vote]:
        try:
            answer = await model.structured(request, ruling_schema(len(case.queries)))
        except CallError as error:
            return [(votes.no_verdict(error), ())] * len(case.queries)
        files = self.builder.repository.files
        return [
            (
                replace(
                    votes.checked(ruling, query, case.evidence, files), call_ids=answer.call_ids
                ),
                tuple(filter(str.strip, ruling.missing)),
            )
            for query, ruling in zip(case.queries, rulings_in(answer.value), strict=True)
        ]
