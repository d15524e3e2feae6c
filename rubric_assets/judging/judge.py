"""Judging a repository against a rubric."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.embedding import Embedder
from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.judging import baselines, similarity
from rubric_assets.judging.changes import Earlier, unaffected
from rubric_assets.judging.concurrency import in_background
from rubric_assets.judging.evidence.gathering import USUAL_CONTEXT_TOKENS, queries_for
from rubric_assets.judging.evidence.kinds import Kind, kind_of
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.examiner import Examiner, FollowUp, Inquiry, PlannedCall
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.prompting import Case, prompt
from rubric_assets.judging.registry import examiner_class
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.rubric.model import Rubric


class Judge:
    def __init__(
        self,
        options: JudgeOptions,
        models: Mapping[str, Model],
        embedder: Embedder,
        context_tokens: int = USUAL_CONTEXT_TOKENS,
    ):
        """Without `models`, `cases` still tells what a model of `context_tokens` would be shown."""
        self.options = options
        self._models = {name: models[name] for name in options.model_names if models}
        self._configs = [model.config for model in self._models.values()]
        context_tokens = min((c.context_tokens for c in self._configs), default=context_tokens)
        self.evidence, self.notice = _evidence_that_fits(options, context_tokens)
        kind = examiner_class(self.evidence) if options.voters else similarity.SimilarityExaminer
        used = options.model_copy(update={"evidence": self.evidence})
        self._examiner: Examiner = kind(used, self._models, embedder, context_tokens)

    @property
    def label(self) -> str:
        names = [self._models[name].config.model for name in self.options.voters]
        label = " + ".join(names) or similarity.LABEL
        stronger = self.options.escalate_to
        return f"{label}, then {self._models[stronger].config.model}" if stronger else label

    @property
    def method(self) -> str:
        """Names all that a release puts into the requests. The user's choices are no part of it."""
        return self._examiner.method

    @property
    def reuses_verdicts(self) -> bool:
        """Whether it takes notice of `earlier`."""
        return self._examiner.reuses_verdicts

    def rating_method(self, baseline: str) -> str:
        return f"{baseline}-{digest(prompt('rating'), reply_schema(baselines.Rating))[:6]}"

    async def judge(
        self,
        rubric: Rubric,
        repository: Repository,
        paper: Paper | None = None,
        *,
        base: Repository | None = None,
        earlier: Earlier | None = None,
    ) -> list[Judgment]:
        """In the rubric's order. `base` is the repository that this one is a variant of."""
        queries, decided = await in_background(self._without_calls, rubric, repository, earlier)
        if asked := _open(queries, decided):
            decided |= await self._examiner.decide(Inquiry(asked, repository, paper, base))
        return [
            replace(decided[query], criterion_id=criterion.id)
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
        queries, decided = self._without_calls(rubric, repository)
        asked = _open(queries, decided)
        shown = self._examiner.shown(Inquiry(asked, repository, paper, base)) if asked else []
        evidence = dict(zip(asked, shown, strict=True))
        return [Case((query,), evidence[query]) if query in evidence else None for query in queries]

    def left_out(self, repository: Repository) -> list[Skipped]:
        """Beyond `repository.skipped`: what was read, and yet can never reach this judge."""
        return self._examiner.left_out(repository)

    def planned_calls(
        self,
        rubric: Rubric,
        repository: Repository,
        paper: Paper | None = None,
        *,
        base: Repository | None = None,
        earlier: Earlier | None = None,
    ) -> list[PlannedCall]:
        """The first round, each call with those that its reply may lead to."""
        if not self.options.voters:
            return []
        asked = _open(*self._without_calls(rubric, repository, earlier))
        inquiry = Inquiry(asked, repository, paper, base)
        return self._examiner.planned_calls(inquiry) if asked else []

    def planned_rating(
        self, baseline: str, repository: Repository, paper: Paper
    ) -> list[PlannedCall]:
        if not self._configs:
            raise InputError(f"the `{baseline}` baseline needs a language model as the judge")
        if not any(text.strip() for text in repository.files.values()):
            return []
        name, context_tokens = self.options.voters[0], self._configs[0].context_tokens
        request = baselines.rating_request(baseline, repository, paper, context_tokens)
        if baseline == "rating":
            return [PlannedCall(name, request, baselines.Rating)]
        # Without log probabilities, G-Eval samples.
        return [PlannedCall(name, request, None, (FollowUp(name, baselines.SAMPLES - 1),))]

    async def rate(self, baseline: str, repository: Repository, paper: Paper) -> baselines.Rated:
        """A score without a rubric. Raises `CallError` when the model gives none."""
        for call in self.planned_rating(baseline, repository, paper):
            return await baselines.rate(baseline, self._models[call.model_name], call.request)
        return baselines.Rated(0.0)

    def _without_calls(
        self, rubric: Rubric, repository: Repository, earlier: Earlier | None = None
    ) -> tuple[list[Query], dict[Query, Judgment]]:
        """Each criterion's query, and the judgments for which no model is needed."""
        queries = queries_for(rubric, repository)
        decided = {}
        if earlier and self.reuses_verdicts:
            kept = unaffected(rubric, repository, earlier)
            pairs = zip(rubric.criteria, queries, strict=True)
            decided = {query: kept[c.id] for c, query in pairs if c.id in kept}
        kinds = {kind_of(path) for path, text in repository.files.items() if text.strip()}
        for query in queries:
            if reason := _reason_to_fail(query, kinds):
                decided[query] = Judgment("", "fail", reason, finding=query.lacking)
        return queries, decided


def _open(queries: Sequence[Query], decided: Mapping[Query, Judgment]) -> list[Query]:
    return [query for query in dict.fromkeys(queries) if query not in decided]


def _reason_to_fail(query: Query, kinds: set[Kind]) -> str | None:
    if not kinds:
        return "The candidate holds no readable text."
    if kinds == {"prose"} and query.need != "writing":
        return "The candidate holds only prose, and a claim in prose is not code or a result."
    return None


def _evidence_that_fits(options: JudgeOptions, context_tokens: int) -> tuple[str, str | None]:
    """With a notice for the user, where that is not the repository that they may expect."""
    least = examiner_class(options.evidence).least_context_tokens
    if context_tokens < least:
        return "passages", (
            f"The judge is shown passages: `evidence: {options.evidence}` needs a context of "
            f"{least:,} tokens, and the model has {context_tokens:,}"
        )
    chosen_by = [key for key in ("grouped", "more_evidence") if getattr(options, key)]
    if chosen_by and options.spec_version > 1:
        return options.evidence, (
            f"The judge is shown passages, not the repository: `{chosen_by[0]}` works on passages"
        )
    return options.evidence, None
