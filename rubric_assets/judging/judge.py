"""Judging a repository against a rubric."""

import asyncio
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pydantic import BaseModel

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import Embedder
from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.judging import baselines, similarity
from rubric_assets.judging.calls import Calls
from rubric_assets.judging.case_builder import CaseBuilder
from rubric_assets.judging.concurrency import in_background
from rubric_assets.judging.evidence.gathering import USUAL_CONTEXT_TOKENS, queries_for, room_for
from rubric_assets.judging.evidence.paper_parts import PaperSearch
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.search import RETRIEVAL_VERSION, Searches
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.panel import Panel
from rubric_assets.judging.prompting import Case, prompt
from rubric_assets.judging.replies import Ruling, ruling_schema
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Answer, Model, Request
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.rubric.model import Rubric

_RETRIEVED_TOGETHER = 16
_GROUPED_TOGETHER = 256


@dataclass(frozen=True)
class PlannedCall:
    model_name: str
    request: Request
    schema: type[BaseModel] | None


class Judge:
    def __init__(self, options: JudgeOptions, models: Mapping[str, Model], embedder: Embedder):
        self.options = options
        self._models = {name: models[name] for name in options.model_names}
        self._configs = [model.config for model in self._models.values()]
        self._embedder = embedder
        self._searches = Searches(embedder)
        self._paper_search = lru_cache(maxsize=4)(PaperSearch)
        # Rubrics that took turns would all end at once, and leave no calls waiting.
        self._queueing = asyncio.Lock()

    @property
    def label(self) -> str:
        names = [self._models[name].config.model for name in self.options.voters]
        label = " + ".join(names) or similarity.LABEL
        stronger = self.options.escalate_to
        return f"{label}, then {self._models[stronger].config.model}" if stronger else label

    @property
    def fingerprint(self) -> str:
        """Changes with all that can change a verdict or a score, but for the inputs."""
        return digest(
            RETRIEVAL_VERSION,
            self._embedder.name,
            self.options.model_dump(exclude={"model", "panel", "escalate_to", "baselines"}),
            [(config.identity, config.context_tokens) for config in self._configs],
            len(self.options.voters),
            [name == self.options.escalate_to for name in self._models],
            [prompt("judge"), prompt("rating")] if self._configs else [],
        )

    @property
    def method(self) -> str:
        """Names all that a release puts into the requests. The user's choices are no part of it."""
        if not self._configs:
            return f"similarity-{digest(RETRIEVAL_VERSION, self._embedder.name)[:6]}"
        made_of = RETRIEVAL_VERSION, self._embedder.name, prompt("judge"), reply_schema(Ruling)
        return f"{self.options.evidence}-{digest(made_of)[:6]}"

    def rating_method(self, baseline: str) -> str:
        return f"{baseline}-{digest(prompt('rating'), reply_schema(baselines.Rating))[:6]}"

    async def judge(
        self,
        rubric: Rubric,
        repository: Repository,
        paper: Paper | None = None,
        *,
        base: Repository | None = None,
    ) -> list[Judgment]:
        """In the rubric's order. `base` is the repository that this one is a variant of."""
        async with Calls(self._calls_ahead()) as calls, self._queueing:
            builder = await in_background(self._builder, repository, paper, base)
            queries = await in_background(queries_for, rubric, repository)
            if self._configs:
                await self._queue_calls(builder, _open_queries(builder, queries), calls)
            else:
                calls.decided = await self._compare(builder, _open_queries(builder, queries))
        decided = calls.decided
        return [
            replace(decided[query], criterion_id=criterion.id)
            if query in decided
            else Judgment(criterion.id, "fail", builder.reason_to_fail(query) or "")
            for criterion, query in zip(rubric.criteria, queries, strict=True)
        ]

    def cases(
        self,
        rubric: Rubric,
        repository: Repository,
        paper: Paper | None = None,
        *,
        base: Repository | None = None,
    ) -> list[Case | None]:
        """Each criterion with its evidence; None for one that fails without a call."""
        builder = self._builder(repository, paper, base)
        queries = queries_for(rubric, repository)
        asked = _open_queries(builder, queries)
        evidence = dict(zip(asked, builder.evidence(asked), strict=True)) if asked else {}
        return [Case((query,), evidence[query]) if query in evidence else None for query in queries]

    def planned_calls(
        self,
        rubric: Rubric,
        repository: Repository,
        paper: Paper | None = None,
        *,
        base: Repository | None = None,
    ) -> list[PlannedCall]:
        """The first round. Second looks and escalations depend on its verdicts."""
        if not self._configs:
            return []
        builder = self._builder(repository, paper, base)
        queries = _open_queries(builder, queries_for(rubric, repository))
        return [
            PlannedCall(name, replace(request, repeat=repeat), ruling_schema(len(case.queries)))
            for batch in self._batches(queries)
            for case, request in _prepared(builder, batch)
            for name in self.options.voters
            for repeat in range(self.options.repeats)
        ]

    def planned_rating(
        self, baseline: str, repository: Repository, paper: Paper
    ) -> list[PlannedCall]:
        if not self._configs:
            raise InputError(f"the `{baseline}` baseline needs a language model as the judge")
        if not any(text.strip() for text in repository.files.values()):
            return []
        context_tokens = self._configs[0].context_tokens
        request = baselines.rating_request(baseline, repository, paper, context_tokens)
        schema = baselines.Rating if baseline == "rating" else None
        return [PlannedCall(self.options.voters[0], request, schema)]

    async def rate(self, baseline: str, repository: Repository, paper: Paper) -> Answer[float]:
        """A score from 0 to 1 without a rubric. Raises `CallError` when the model gives none."""
        for call in self.planned_rating(baseline, repository, paper):
            return await baselines.rate(baseline, self._models[call.model_name], call.request)
        return Answer(0.0)

    def _builder(
        self, repository: Repository, paper: Paper | None, base: Repository | None = None
    ) -> CaseBuilder:
        contexts = [config.context_tokens for config in self._configs]
        room = room_for(min(contexts, default=USUAL_CONTEXT_TOKENS))
        paper_search = self._paper_search(paper) if paper and self._configs else None
        return CaseBuilder(self._searches.of(repository, base), paper_search, self.options, room)

    def _batches(self, queries: Sequence[Query]) -> Iterator[Sequence[Query]]:
        size = _GROUPED_TOGETHER if self.options.grouped else _RETRIEVED_TOGETHER
        return (queries[start : start + size] for start in range(0, len(queries), size))

    async def _compare(self, builder: CaseBuilder, queries: list[Query]) -> dict[Query, Judgment]:
        matches = await in_background(similarity.best_matches, builder.search, queries)
        return {
            query: similarity.judge_by_similarity(match, self.options.threshold)
            for query, match in zip(queries, matches, strict=True)
        }

    async def _queue_calls(self, builder: CaseBuilder, queries: list[Query], calls: Calls) -> None:
        """Retrieval runs in a thread, a little ahead of the calls."""
        panel = Panel(builder, self._models)
        for batch in self._batches(queries):
            if calls.stopped:
                return
            for case, request in await in_background(_prepared, builder, batch):
                await calls.start(panel, case, request)

    def _calls_ahead(self) -> int:
        if any(config.deferred for config in self._configs):
            return sys.maxsize
        return 2 * max((c.concurrency for c in self._configs), default=0) + _RETRIEVED_TOGETHER


def _open_queries(builder: CaseBuilder, queries: Sequence[Query]) -> list[Query]:
    return [query for query in dict.fromkeys(queries) if not builder.reason_to_fail(query)]


def _prepared(builder: CaseBuilder, queries: Sequence[Query]) -> list[tuple[Case, Request]]:
    return [(case, builder.request(case)) for case in builder.cases(queries)]
