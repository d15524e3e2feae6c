"""`evidence: passages` and `files`: each criterion is shown what a search finds for it."""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.files import digest
from rubric_assets.judging.calls import Calls
from rubric_assets.judging.case_builder import CaseBuilder
from rubric_assets.judging.concurrency import in_background
from rubric_assets.judging.evidence.entries import not_searched
from rubric_assets.judging.evidence.gathering import room_for
from rubric_assets.judging.evidence.paper_parts import PaperSearch
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.search import RETRIEVAL_VERSION, Evidence, Searches
from rubric_assets.judging.evidence.words import VERSION_1_WORDS, WORDS
from rubric_assets.judging.examiner import Examiner, FollowUp, Inquiry, PlannedCall
from rubric_assets.judging.panel import Panel
from rubric_assets.judging.prompting import Case, prompt
from rubric_assets.judging.replies import Ruling, ruling_schema
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Request
from rubric_assets.llm.schemas import reply_schema

_RETRIEVED_TOGETHER = 16
_GROUPED_TOGETHER = 256


@dataclass
class PassageExaminer(Examiner):
    def __post_init__(self) -> None:
        self._words = WORDS if self.options.spec_version > 1 else VERSION_1_WORDS
        self._searches = Searches(self.embedder, self._words)
        self._paper_search = lru_cache(maxsize=4)(PaperSearch)
        # Rubrics that took turns would all end at once, and leave no calls waiting.
        self._queueing = asyncio.Lock()

    @property
    def method(self) -> str:
        made_of = *self._retrieval, prompt("judge"), reply_schema(Ruling)
        return f"{self.options.evidence}-{digest(made_of)[:6]}"

    @property
    def _retrieval(self) -> tuple[object, ...]:
        words = () if self._words is VERSION_1_WORDS else (self._words.name,)
        return RETRIEVAL_VERSION, self.embedder.name, *words

    def left_out(self, repository: Repository) -> list[Skipped]:
        return not_searched(repository)

    async def decide(self, inquiry: Inquiry) -> dict[Query, Judgment]:
        """Retrieval runs in a thread, a little ahead of the calls."""
        async with Calls(self._calls_ahead()) as calls, self._queueing:
            builder = await in_background(self._builder, inquiry)
            panel = Panel(builder, self.models)
            for batch in self._batches(inquiry.queries):
                if calls.stopped:
                    break
                for case, request in await in_background(_prepared, builder, batch):
                    await calls.start(panel, case, request)
        return calls.decided

    def shown(self, inquiry: Inquiry) -> list[Evidence]:
        return self._builder(inquiry).evidence(inquiry.queries)

    def planned_calls(self, inquiry: Inquiry) -> list[PlannedCall]:
        builder = self._builder(inquiry)
        return [
            call
            for batch in self._batches(inquiry.queries)
            for case, request in _prepared(builder, batch)
            for call in self._for_each_vote(self._planned(case, request))
        ]

    def _planned(self, case: Case, request: Request) -> PlannedCall:
        name, size = self.options.voters[0], len(case.queries)
        # A second look is for one criterion: its first evidence and about as much again.
        looks = (FollowUp(name, size, 2 / size),) if self.options.more_evidence else ()
        return PlannedCall(name, request, ruling_schema(size), looks)

    def _builder(self, inquiry: Inquiry) -> CaseBuilder:
        paper = (
            self._paper_search(inquiry.paper, self._words)
            if inquiry.paper and self.models
            else None
        )
        search = self._searches.of(inquiry.repository, inquiry.base)
        return CaseBuilder(search, paper, self.options, room_for(self.context_tokens))

    def _batches(self, queries: Sequence[Query]) -> Iterator[Sequence[Query]]:
        size = _GROUPED_TOGETHER if self.options.grouped else _RETRIEVED_TOGETHER
        return (queries[start : start + size] for start in range(0, len(queries), size))

    def _calls_ahead(self) -> int:
        configs = [model.config for model in self.models.values()]
        if any(config.deferred for config in configs):
            return sys.maxsize
        return 2 * max(config.concurrency for config in configs) + _RETRIEVED_TOGETHER


def _prepared(builder: CaseBuilder, queries: Sequence[Query]) -> list[tuple[Case, Request]]:
    return [(case, builder.request(case)) for case in builder.cases(queries)]
