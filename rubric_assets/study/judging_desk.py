"""What the cells of one paper share while they are judged."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.session import Session
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.scoring import code_only, score
from rubric_assets.spec.model import Spec
from rubric_assets.study.candidates import load_repository
from rubric_assets.study.papers import load_paper
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables.inputs import CandidateRow
from rubric_assets.warehouse.tables.judged import ScoreRow

_REPOSITORIES_IN_MEMORY = 3


def open_judge(study: Study, session: Session, stage: str = "", paper: str | None = None) -> Judge:
    """`stage` and `paper` label its calls in the ledger."""
    spec = study.spec
    models = {
        name: session.model(spec.models[name], stage=stage, paper=paper)
        for name in spec.judge.model_names
    }
    # Not the metrics' embedding: a change of that must not cost a new round of judging.
    return Judge(spec.judge, models, open_embedder())


def judge_models(spec: Spec) -> list[str]:
    return spec.judge.model_names


def judge_version(study: Study) -> str:
    return open_judge(study, study.session()).fingerprint


def judge_label(study: Study) -> str:
    return open_judge(study, study.session()).label


def as_judged(study: Study, rubric: Rubric) -> Rubric:
    return code_only(rubric) if study.spec.judge.code_only else rubric


def unjudged(judgments: Sequence[Judgment]) -> str:
    """Why a rerun should judge again; empty when every criterion has a verdict."""
    causes = [judgment.reasoning for judgment in judgments if judgment.verdict == "error"]
    return f"{len(causes)} of {len(judgments)} judgments failed: {causes[0]}" if causes else ""


class JudgingDesk:
    """Nothing is read until a cell needs it, so making one while planning is free."""

    def __init__(self, study: Study, stage: str, paper: str) -> None:
        self.study = study
        self.paper_id = paper
        self.judge = lru_cache(maxsize=1)(partial(open_judge, study, stage=stage, paper=paper))
        self.read = lru_cache(maxsize=_REPOSITORIES_IN_MEMORY)(partial(load_repository, study))
        self._reading = asyncio.Lock()

    @cached_property
    def paper(self) -> Paper:
        return load_paper(self.study, self.paper_id)

    async def repository(self, candidate: CandidateRow) -> Repository:
        async with self._reading:
            return await asyncio.to_thread(self.read, candidate)

    def score_row(
        self, rubric_id: str, rubric: Rubric, candidate: str, judgments: Sequence[Judgment]
    ) -> ScoreRow:
        verdicts = {judgment.criterion_id: judgment.verdict for judgment in judgments}
        scored = score(rubric, verdicts, self.study.spec.judge.errors)
        counts = Counter(verdicts.values())
        return ScoreRow(
            paper=self.paper_id,
            rubric_id=rubric_id,
            candidate=candidate,
            judge=self.label,
            score=scored.value,
            judged_share=scored.judged_share,
            n_passed=counts["pass"],
            n_failed=counts["fail"],
            n_errors=counts["error"],
            call_ids=list(dict.fromkeys(i for judgment in judgments for i in judgment.call_ids)),
        )

    @cached_property
    def label(self) -> str:
        return judge_label(self.study)
