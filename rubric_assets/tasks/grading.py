"""One repository judged against one rubric."""

import json
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import open_embedder
from rubric_assets.errors import CallError, InputError
from rubric_assets.files import write_atomic
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.config import ModelConfig
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.native import evidence_field
from rubric_assets.rubric.scoring import score, shares
from rubric_assets.rubric.writing import write_rubric
from rubric_assets.tasks.models import OpenSession, Tell


def write_grading(document: dict[str, Any], rubric: Rubric, out: Path) -> None:
    judgments = {judgment["id"]: judgment for judgment in document["judgments"]}
    if out.suffix.lower() == ".json":
        write_atomic(out, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
    else:
        verdicts = {id_: judgment["verdict"] for id_, judgment in judgments.items()}
        grounds = {
            id_: {key: j[key] for key in ("finding", "reasoning", "citations") if j[key]}
            for id_, j in judgments.items()
        }
        write_rubric(rubric, out, None, verdicts, grounds)


def judge_options(model: ModelConfig | None, choices: dict[str, Any]) -> JudgeOptions:
    try:
        return JudgeOptions(model=model.model if model else None, **choices)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


async def judge_once(
    options: JudgeOptions,
    config: ModelConfig | None,
    rubric: Rubric,
    repository: Repository,
    paper: Paper | None,
    open_session: OpenSession,
    tell: Tell,
) -> tuple[Judge, list[Judgment]]:
    paper_id = paper.id if paper else None
    async with AsyncExitStack() as stack:
        models = {}
        if config and options.model_names:
            session = await stack.enter_async_context(open_session())
            for name in options.model_names:
                named = config.model_copy(update={"model": name})
                models[name] = session.model(named, stage="judge", paper=paper_id)
        judge = Judge(options, models, open_embedder())
        tell(f"Judging {len(rubric.criteria)} criteria with {judge.label}")
        if judge.notice:
            tell(judge.notice)
        return judge, await judge.judge(rubric, repository, paper)


def grading_document(
    judge: Judge, options: JudgeOptions, rubric: Rubric, judgments: list[Judgment]
) -> dict[str, Any]:
    scored = score(rubric, {j.criterion_id: j.verdict for j in judgments}, options.errors)
    share = shares(rubric)
    return {
        "score": scored.value,
        "judged_share": scored.judged_share,
        "judge": judge.label,
        "evidence": judge.evidence,
        "method": judge.method,
        "scale": rubric.scale,
        "errors": options.errors,
        "judgments": [
            {
                "id": criterion.id,
                "text": criterion.text,
                "category": criterion.category,
                **evidence_field(criterion),
                "weight": criterion.weight,
                "share": share[criterion.id],
                "verdict": judgment.verdict,
                "reasoning": judgment.reasoning,
                "citations": [vars(citation) for citation in judgment.citations],
                "unsupported": judgment.unsupported,
                "agreement": judgment.agreement,
                "escalated": judgment.escalated,
                "finding": judgment.finding,
                "doubtful": judgment.doubtful,
                "call_ids": list(judgment.call_ids),
            }
            | ({"ancestors": [*map(vars, criterion.ancestors)]} if criterion.ancestors else {})
            for criterion, judgment in zip(rubric.criteria, judgments, strict=True)
        ],
    }


def report_errors(judgments: list[Judgment], tell: Tell) -> None:
    errors = [judgment for judgment in judgments if judgment.verdict == "error"]
    if not errors:
        return
    first = f"{errors[0].criterion_id}: {errors[0].reasoning}"
    if len(errors) == len(judgments):
        raise CallError(f"no criterion got a verdict. The first, {first}")
    tell(f"Warning: {len(errors)} of {len(judgments)} criteria got no verdict. The first, {first}")
