"""The panel's votes on a repository that each of them reads."""

from dataclasses import replace

from rubric_assets.files import digest
from rubric_assets.judging import votes
from rubric_assets.judging.concurrency import finish_all, in_background
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.examiner import Examiner, FollowUp, Inquiry, PlannedCall
from rubric_assets.judging.prompting import prompt
from rubric_assets.judging.reading.briefing import LOOKUP_ROUNDS, Briefing
from rubric_assets.judging.reading.rounds import Voter
from rubric_assets.judging.replies import BatchRulings
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.llm.tokens import request_tokens

READING_VERSION = 2
"""Raise it with any change to what is shown, or how."""


class RepositoryExaminer(Examiner):
    least_context_tokens = 32_000
    reuses_verdicts = True

    @property
    def method(self) -> str:
        prompts = prompt("repository"), prompt("repository_rules")
        return f"repository-{digest(READING_VERSION, prompts, reply_schema(BatchRulings))[:6]}"

    async def decide(self, inquiry: Inquiry) -> dict[Query, Judgment]:
        briefing = await in_background(self._briefing, inquiry)
        ballots = await finish_all(
            Voter(briefing, self.models[name], repeat).vote(briefing.first_round)
            for name in self.options.voters
            for repeat in range(self.options.repeats)
        )
        decided = {q: votes.majority([ballot[q] for ballot in ballots]) for q in inquiry.queries}
        doubted = [query for query in decided if votes.needs_escalation(decided[query])]
        if self.options.escalate_to and doubted:
            briefing = await in_background(self._briefing, replace(inquiry, queries=doubted))
            voter = Voter(briefing, self.models[self.options.escalate_to])
            for query, vote in (await voter.vote(briefing.first_round)).items():
                decided[query] = votes.overruled(decided[query], vote)
        return decided

    def shown(self, inquiry: Inquiry) -> list[tuple[Passage, ...]]:
        briefing = self._briefing(inquiry)
        shown: list[tuple[Passage, ...]] = []
        for batch in briefing.first_round:
            excerpts = (*briefing.view.excerpts, *batch.excerpts)
            shown += [tuple(p for e in excerpts for p in e.passages)] * len(batch.questions)
        return shown

    def planned_calls(self, inquiry: Inquiry) -> list[PlannedCall]:
        briefing, name = self._briefing(inquiry), self.options.voters[0]
        calls: list[PlannedCall] = []
        for batch in briefing.first_round:
            request = briefing.request(batch)
            more = max(briefing.most_looked_up - sum(found.tokens for found in batch.files), 0)
            growth = 1 + (more + request.reply_tokens / 2) / request_tokens(request)
            looks = (FollowUp(name, LOOKUP_ROUNDS, growth),) if briefing.most_looked_up else ()
            calls += self._for_each_vote(PlannedCall(name, request, BatchRulings, looks, True))
        return calls

    def _briefing(self, inquiry: Inquiry) -> Briefing:
        rules = self.options.instructions_text or prompt("repository_rules")
        instructions = prompt("repository").replace("{rules}", rules)
        return Briefing(inquiry, instructions, self.context_tokens)
