"""One model's vote on all criteria: a first round, then rounds for what it asked to see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from rubric_assets.errors import CallError
from rubric_assets.judging import votes
from rubric_assets.judging.concurrency import finish_all, in_background
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.reading.briefing import LOOKUP_ROUNDS, Batch, Briefing, Question
from rubric_assets.judging.reading.lookups import MOST_ASKED, Found, lines_seen
from rubric_assets.judging.replies import BatchRuling, BatchRulings
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model

_MOST_FAILING_PARTS = 2


@dataclass(frozen=True)
class _Vote:
    question: Question
    batch: Batch
    judgment: Judgment
    ruling: BatchRuling | None = None


@dataclass(frozen=True)
class Voter:
    briefing: Briefing
    model: Model
    repeat: int = 0

    async def vote(self, batches: Sequence[Batch]) -> dict[Query, Judgment]:
        decided: dict[Query, Judgment] = {}
        for number in range(1, LOOKUP_ROUNDS + 2):
            cast = [vote for part in await finish_all(map(self._rule, batches)) for vote in part]
            for vote in cast:
                query = vote.question.query
                decided[query] = votes.after(decided.get(query, vote.judgment), vote.judgment)
            batches = await in_background(self._next_round, cast, number)
        # It still wanted to see something, and no round is left.
        for query in (question.query for batch in batches for question in batch.questions):
            decided[query] = replace(decided[query], doubtful=True)
        return decided

    def _next_round(self, cast: Sequence[_Vote], number: int) -> list[Batch]:
        return self.briefing.next_round([*filter(None, map(self._looked_up, cast))], number)

    def _looked_up(self, vote: _Vote) -> Question | None:
        """The question again, if what the judge asked for holds anything new."""
        ruling, lookups = vote.ruling, self.briefing.lookups
        if ruling is None or not (ruling.read or ruling.search):
            return None
        seen = lines_seen(self.briefing.shown(vote.batch))
        asked = [
            *(lookups.read(name, seen) for name in ruling.read[:MOST_ASKED]),
            *(lookups.search(text, seen) for text in ruling.search[:MOST_ASKED] if text.strip()),
        ]
        found: list[Found] = [f for f in asked if f]
        if not any(each.is_new and each not in vote.batch.files for each in found):
            return None
        cited = {citation.path for citation in vote.judgment.citations}
        kept = [f for f in vote.batch.files if f.excerpt and f.excerpt.path in cited]
        kept += [Found(e.block, excerpt=e) for e in self.briefing.view.excerpts if e.path in cited]
        return Question(vote.question.query, ruling.reasoning, (*found, *kept))

    async def _rule(self, batch: Batch) -> list[_Vote]:
        """A batch that fails is halved, so that one criterion does not cost the others theirs."""
        cast: dict[Query, _Vote] = {}
        parts = [batch]
        while parts:
            failed, unanswered = [], []
            for part, answered in zip(parts, await finish_all(map(self._ask, parts)), strict=True):
                cast |= {vote.question.query: vote for vote in answered}
                if answered[0].ruling is None:
                    failed.append(part)
                else:
                    # A model that stops early has shown how many criteria it can take.
                    left = [q for q in part.questions if q not in [v.question for v in answered]]
                    unanswered += _pieces(replace(part, questions=left), len(answered))
            split = [part for part in failed if len(part.questions) > 1]
            halves = [h for p in split for h in _pieces(p, (len(p.questions) + 1) // 2)]
            parts = unanswered + (halves if len(split) <= _MOST_FAILING_PARTS else [])
        return [cast[question.query] for question in batch.questions]

    async def _ask(self, batch: Batch) -> list[_Vote]:
        request, count = self.briefing.request(batch, self.repeat), len(batch.questions)
        try:
            answer = await self.model.structured(request, BatchRulings, partial(_check, count))
        except CallError as error:
            return [_Vote(q, batch, votes.no_verdict(error)) for q in batch.questions]
        if (ruled := len(answer.value.by_number(count))) < count:
            self.model.warn(
                f"the reply to {answer.call_ids[-1]} rules on {ruled} of {count} criteria; "
                "the others are asked again"
            )
        return [
            _Vote(question, batch, replace(judgment, call_ids=answer.call_ids), ruling)
            for number, ruling in answer.value.by_number(count).items()
            for question in [batch.questions[number - 1]]
            for judgment in [self._judgment(ruling, question.query, batch)]
        ]

    def _judgment(self, ruling: BatchRuling, query: Query, batch: Batch) -> Judgment:
        shown = [p for excerpt in self.briefing.shown(batch) for p in excerpt.passages]
        judgment = votes.checked(ruling, query, shown, self.briefing.view.repository.files)
        if judgment.verdict == "pass":
            is_sure = ruling.finding in ("met", None)
            return replace(judgment, finding="met", doubtful=judgment.doubtful or not is_sure)
        if ruling.finding in ("met", None):
            is_sure = ruling.finding is None or ruling.verdict == "pass"
            return replace(
                judgment, finding=query.lacking, doubtful=judgment.doubtful or not is_sure
            )
        # A difference is an accusation, and needs its line.
        is_sure = ruling.finding != "differs" or any(c.holds for c in judgment.citations)
        return replace(judgment, finding=ruling.finding, doubtful=judgment.doubtful or not is_sure)


def _check(count: int, reply: BatchRulings) -> None:
    reply.by_number(count)


def _pieces(batch: Batch, size: int) -> list[Batch]:
    starts = range(0, len(batch.questions), size)
    return [replace(batch, questions=batch.questions[at : at + size]) for at in starts]
