"""What the cells of one paper share while they are judged."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.changes import Earlier, demands
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.session import Session
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.scoring import code_only, score
from rubric_assets.spec.model import Spec
from rubric_assets.study.candidates import CANDIDATES, load_repository
from rubric_assets.study.carrying import carried_verdicts
from rubric_assets.study.cell import Paid
from rubric_assets.study.paid_work import Verdicts
from rubric_assets.study.papers import load_paper, paper_cell
from rubric_assets.study.stored_rubrics import StoredRubric
from rubric_assets.study.study import Study
from rubric_assets.warehouse.store import Address, StoredCell
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import ScoreRow
from rubric_assets.warehouse.tables.judges import HEADLINE_JUDGE

_REPOSITORIES_IN_MEMORY = 3


def judge_models(spec: Spec) -> list[str]:
    return spec.judge.model_names


def judge_choices(spec: Spec, name: str = HEADLINE_JUDGE) -> object:
    """All that the user chose and that can change a verdict. A default is no choice."""
    options = spec.all_judges.get(name)
    if options is None:
        return None
    defaults = JudgeOptions().choices
    chosen = {k: v for k, v in options.choices.items() if k != "errors" and v != defaults.get(k)}
    roles = [(n, n in options.voters, n == options.escalate_to) for n in options.model_names]
    models = [[spec.models[n].identity, spec.models[n].context_tokens, *role] for n, *role in roles]
    return [chosen, models]


def as_judged(options: JudgeOptions, stored: StoredRubric) -> Rubric:
    rubric = stored.load()
    return code_only(rubric, stored.row.rubric_id) if options.code_only else rubric


def unjudged(judgments: Sequence[Judgment]) -> str:
    """Why a rerun should judge again; empty when every criterion has a verdict."""
    causes = [judgment.reasoning for judgment in judgments if judgment.verdict == "error"]
    return f"{len(causes)} of {len(judgments)} judgments failed: {causes[0]}" if causes else ""


def call_ids(judgments: Iterable[Judgment]) -> list[str]:
    return list(dict.fromkeys(call for judgment in judgments for call in judgment.call_ids))


class PaperJudging:
    """Nothing is read until a cell needs it, so making one while planning is free."""

    def __init__(self, study: Study, stage: str, paper: str, name: str = HEADLINE_JUDGE) -> None:
        self.study, self.stage, self.paper_id = study, stage, paper
        self.name, self.options = name, study.spec.all_judges[name]
        self.judge = lru_cache(maxsize=1)(self._open_judge)
        self.read = lru_cache(maxsize=_REPOSITORIES_IN_MEMORY)(partial(load_repository, study))
        self._reading = asyncio.Lock()

    @cached_property
    def paper(self) -> Paper:
        return load_paper(self.study, self.paper_id)

    @cached_property
    def described(self) -> Judge:
        """For its label and method; it is never asked."""
        return self._open_judge(self.study.session())

    async def repository(self, candidate: CandidateRow) -> Repository:
        async with self._reading:
            return await asyncio.to_thread(self.read, candidate)

    def built_on(self, candidate: CandidateRow) -> dict[str, StoredCell]:
        files = self.study.cell(CANDIDATES, self.paper_id, candidate.candidate)
        assert files
        return {"paper": paper_cell(self.study, self.paper_id), "candidate": files}

    def key(self, rubric_id: str, candidate: CandidateRow) -> str:
        by = "" if self.name == HEADLINE_JUDGE else f", by {self.name}"
        return f"{rubric_id} on {candidate.candidate}{by}"

    def verdicts(self, stored: StoredRubric, candidate: CandidateRow) -> tuple[str, Paid[Verdicts]]:
        """The paid work of one rubric on one candidate, with its cell's key."""

        async def ask(session: Session) -> Verdicts:
            rubric, repository = as_judged(self.options, stored), await self.repository(candidate)
            earlier = await asyncio.to_thread(self.earlier, stored, candidate, repository, True)
            judged = await self.judge(session).judge(
                rubric, repository, self.paper, earlier=earlier
            )
            work = Verdicts.of(rubric, judged)
            if earlier:
                return replace(work, marks=dict(earlier.marks), demands=demands(rubric, repository))
            return work

        return self.key(stored.row.rubric_id, candidate), Paid(
            Verdicts,
            ask,
            self.built_on(candidate) | {"rubric": stored.cell},
            partial(judge_choices, name=self.name),
            self.described.method,
            bool(self.options.voters),
        )

    def earlier(
        self,
        stored: StoredRubric,
        candidate: CandidateRow,
        files: Repository,
        remember: bool = False,
    ) -> Earlier | None:
        if not self.described.reuses_verdicts:
            return None
        address, case = (
            Address(asset=self.stage, paper=self.paper_id),
            (as_judged(self.options, stored), files),
        )
        return carried_verdicts(
            self.study, address, *self.verdicts(stored, candidate), case, remember=remember
        )

    def score_row(
        self,
        rubric_id: str,
        rubric: Rubric,
        candidate: str,
        judgments: Sequence[Judgment],
        method: str,
    ) -> ScoreRow:
        verdicts = {judgment.criterion_id: judgment.verdict for judgment in judgments}
        scored = score(rubric, verdicts, self.options.errors)
        counts = Counter(verdicts.values())
        return ScoreRow(
            paper=self.paper_id,
            rubric_id=rubric_id,
            candidate=candidate,
            judge=self.described.label,
            score=scored.value,
            judged_share=scored.judged_share,
            n_passed=counts["pass"],
            n_failed=counts["fail"],
            n_errors=counts["error"],
            method=method,
            call_ids=call_ids(judgments),
        )

    def _open_judge(self, session: Session) -> Judge:
        models = {
            name: session.model(self.study.spec.models[name], stage=self.stage, paper=self.paper_id)
            for name in self.options.model_names
        }
        # Not the metrics' embedding: a change of that must not cost a new round of judging.
        return Judge(self.options, models, open_embedder())
