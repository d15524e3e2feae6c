"""`rubrics judge`: one repository against one rubric."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.evidence import evidence_option, read_candidate
from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text
from rubric_assets.errors import CallError, InputError

if TYPE_CHECKING:
    from rubric_assets.corpus.paper import Paper
    from rubric_assets.corpus.repository import Repository
    from rubric_assets.judging.options import JudgeOptions
    from rubric_assets.judging.verdicts import Judgment
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.rubric.model import Rubric


@click.command()
@click.argument("rubric_file", metavar="RUBRIC", type=click.Path(path_type=Path))
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@click.option("--paper", "paper_file", type=click.Path(exists=True, path_type=Path))
@click.option("--code-only", is_flag=True, help="Judge Code Development criteria alone.")
@evidence_option
@click.option(
    "--errors",
    type=click.Choice(["fail", "exclude"]),
    default="fail",
    help="Count a criterion without a verdict as failed (default), or leave it out.",
)
@click.option("--grouped", is_flag=True, help="Judge criteria that share evidence in one call.")
@click.option("--more-evidence", is_flag=True, help="Let the judge ask for more before it fails.")
@click.option("--repeats", type=click.IntRange(1, 25), default=1, help="Votes from each model.")
@click.option("--panel", multiple=True, help="Another model at the endpoint that votes too.")
@click.option("--escalate-to", help="A model at the endpoint that decides the doubtful criteria.")
@model_options
@json_option
def judge(
    rubric_file: Path,
    repo: Path,
    paper_file: Path | None,
    model: "ModelConfig | None",
    as_json: bool,
    **choices: Any,
) -> None:
    """Judge REPO against RUBRIC. Without --model, by similarity: a weak baseline."""
    import asyncio

    from rubric_assets.corpus.reading import read_paper
    from rubric_assets.rubric.categories import with_categories
    from rubric_assets.rubric.reading import read_rubric
    from rubric_assets.rubric.scoring import code_only

    options = _options(model, choices)
    rubric = with_categories(read_rubric(rubric_file))
    if options.code_only:
        rubric = code_only(rubric, str(rubric_file))
    paper = read_paper(paper_file) if paper_file else None
    repository = read_candidate(repo)
    label, judgments = asyncio.run(_judge(options, model, rubric, repository, paper))
    document = _document(label, options, rubric, judgments)
    document["skipped"] = [vars(skipped) for skipped in repository.skipped]
    (print_json if as_json else _print_summary)(document)
    _report_errors(judgments)


def _options(model: "ModelConfig | None", choices: dict[str, Any]) -> "JudgeOptions":
    from pydantic import ValidationError

    from rubric_assets.judging.options import JudgeOptions

    try:
        return JudgeOptions(model=model.model if model else None, **choices)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


async def _judge(
    options: "JudgeOptions",
    config: "ModelConfig | None",
    rubric: "Rubric",
    repository: "Repository",
    paper: "Paper | None",
) -> "tuple[str, list[Judgment]]":
    from contextlib import AsyncExitStack

    from rubric_assets.embedding import open_embedder
    from rubric_assets.judging.judge import Judge

    paper_id = paper.id if paper else None
    async with AsyncExitStack() as stack:
        models = {}
        if config and options.model_names:
            session = await stack.enter_async_context(open_session())
            for name in options.model_names:
                named = config.model_copy(update={"model": name})
                models[name] = session.model(named, stage="judge", paper=paper_id)
        judge = Judge(options, models, open_embedder())
        note(f"Judging {len(rubric.criteria)} criteria with {judge.label}")
        return judge.label, await judge.judge(rubric, repository, paper)


def _document(
    label: str, options: "JudgeOptions", rubric: "Rubric", judgments: "list[Judgment]"
) -> dict[str, Any]:
    from rubric_assets.rubric.scoring import score, shares

    scored = score(rubric, {j.criterion_id: j.verdict for j in judgments}, options.errors)
    share = shares(rubric)
    return {
        "score": scored.value,
        "judged_share": scored.judged_share,
        "judge": label,
        "scale": rubric.scale,
        "errors": options.errors,
        "judgments": [
            {
                "id": criterion.id,
                "text": criterion.text,
                "category": criterion.category,
                "weight": criterion.weight,
                "share": share[criterion.id],
                "verdict": judgment.verdict,
                "reasoning": judgment.reasoning,
                "citations": [vars(citation) for citation in judgment.citations],
                "unsupported": judgment.unsupported,
                "agreement": judgment.agreement,
                "escalated": judgment.escalated,
            }
            | ({"ancestors": [*map(vars, criterion.ancestors)]} if criterion.ancestors else {})
            for criterion, judgment in zip(rubric.criteria, judgments, strict=True)
        ],
    }


def _print_summary(document: dict[str, Any]) -> None:
    rows = [
        (
            judgment["verdict"] + (" (no citation holds)" if judgment["unsupported"] else ""),
            judgment["text"],
            "\n".join(
                f"{cited['path']}:{cited['start_line']}-{cited['end_line']}"
                for cited in judgment["citations"]
                if cited["holds"]
            ),
        )
        for judgment in document["judgments"]
    ]
    print_table(("verdict", "criterion", "cited"), rows)
    score = "No score" if document["score"] is None else f"Score {document['score']:.3f}"
    print_text(f"{score}, {document['judged_share']:.1%} judged, by {document['judge']}")


def _report_errors(judgments: "list[Judgment]") -> None:
    errors = [judgment for judgment in judgments if judgment.verdict == "error"]
    if not errors:
        return
    first = f"{errors[0].criterion_id}: {errors[0].reasoning}"
    if len(errors) == len(judgments):
        raise CallError(f"no criterion got a verdict. The first, {first}")
    note(f"Warning: {len(errors)} of {len(judgments)} criteria got no verdict. The first, {first}")
