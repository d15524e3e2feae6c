"""`rubrics judge`: one repository against one rubric."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.evidence import note_skipped, read_candidate
from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text
from rubric_assets.errors import InputError
from rubric_assets.judging.registry import EVIDENCE_NAMES

if TYPE_CHECKING:
    from rubric_assets.judging.verdicts import Judgment
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.rubric.model import Rubric

_BELOW_THE_FLOOR = 4


def _floor(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise click.BadParameter("write a score from 0 to 1, such as 0.8")
    return value


fail_under_option = click.option(
    "--fail-under",
    type=float,
    callback=_floor,
    metavar="X",
    help="Exit 4 unless the score reaches X, counting criteria without a verdict against it.",
)


def enforce_floor(rubric: "Rubric", judgments: "Sequence[Judgment]", floor: float | None) -> None:
    """A missing verdict can never help: a penalty that has none counts as incurred."""
    from rubric_assets.rubric.scoring import score, shares

    if floor is None:
        return
    share = shares(rubric)
    verdicts = {judgment.criterion_id: judgment.verdict for judgment in judgments}
    missing = [id_ for id_ in share if verdicts.get(id_, "error") == "error"]
    verdicts.update((id_, "pass" if share[id_] < 0 else "fail") for id_ in missing)
    least = score(rubric, verdicts).value or 0.0
    if least < floor:
        counted = f", with {len(missing)} without a verdict counted against it," if missing else ""
        note(f"The score{counted} is {least:.4g}: under {floor:g}")
        raise click.exceptions.Exit(_BELOW_THE_FLOOR)


@click.command()
@click.argument("rubric_file", metavar="RUBRIC", type=click.Path(path_type=Path))
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@click.option("--paper", "paper_file", type=click.Path(exists=True, path_type=Path))
@click.option("--code-only", is_flag=True, help="Judge Code Development criteria alone.")
@click.option(
    "--evidence",
    type=click.Choice(EVIDENCE_NAMES, case_sensitive=False),
    help="What a model is shown: the repository (default), the best passages, or ten files.",
)
@click.option(
    "--instructions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A text file with your own rules for a verdict, in place of the built-in ones.",
)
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
@fail_under_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the grading to this file too: .json as --json prints it, .md, .csv, .xlsx, .yaml.",
)
@model_options
@json_option
def judge(
    rubric_file: Path,
    repo: Path,
    paper_file: Path | None,
    model: "ModelConfig | None",
    fail_under: float | None,
    out: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Judge REPO against RUBRIC. Without --model, by similarity: a weak baseline."""
    import asyncio

    from rubric_assets.corpus.reading import read_paper
    from rubric_assets.rubric.categories import with_categories
    from rubric_assets.rubric.reading import read_rubric
    from rubric_assets.rubric.scoring import code_only
    from rubric_assets.tasks import grading

    options = grading.judge_options(model, choices)
    _check_out(out, rubric_file)
    rubric = with_categories(read_rubric(rubric_file))
    if options.code_only:
        rubric = code_only(rubric, str(rubric_file))
    paper = read_paper(paper_file) if paper_file else None
    repository = read_candidate(repo, rubric_file, out, model.exchange if model else None)
    judge, judgments = asyncio.run(
        grading.judge_once(options, model, rubric, repository, paper, open_session, note)
    )
    document = grading.grading_document(judge, options, rubric, judgments)
    note_skipped(left_out := judge.left_out(repository))
    document["skipped"] = [vars(skipped) for skipped in (*repository.skipped, *left_out)]
    (print_json if as_json else _print_summary)(document)
    if out:
        grading.write_grading(document, rubric, out)
        note(f"Wrote {out}")
    grading.report_errors(judgments, note)
    enforce_floor(rubric, judgments, fail_under)


def _check_out(out: Path | None, rubric_file: Path) -> None:
    """Before anything is paid for."""
    from rubric_assets.rubric.writing import format_of

    if out and format_of(out) == "rubricbench":
        raise InputError(f"--out {out}: this format holds no verdicts; try .json, .md or .csv")
    if out and out.resolve() == rubric_file.resolve():
        raise InputError(f"--out {out}: this would overwrite the rubric")


def _print_summary(document: dict[str, Any]) -> None:
    rows = [
        (
            _verdict(judgment),
            judgment["text"],
            judgment["reasoning"],
            "\n".join(
                f"{cited['path']}:{cited['start_line']}-{cited['end_line']}"
                for cited in judgment["citations"]
                if cited["holds"]
            ),
        )
        for judgment in document["judgments"]
    ]
    print_table(("verdict", "criterion", "reason", "cited"), rows)
    score = "No score" if document["score"] is None else f"Score {document['score']:.3f}"
    print_text(f"{score}, {document['judged_share']:.1%} judged, by {document['judge']}")


def _verdict(judgment: dict[str, Any]) -> str:
    remarks = [
        judgment["verdict"] == "fail" and (judgment["finding"] or "").replace("_", " "),
        judgment["doubtful"] and "doubtful",
        judgment["unsupported"] and "no citation holds",
    ]
    said = ", ".join(filter(None, remarks))
    return f"{judgment['verdict']} ({said})" if said else str(judgment["verdict"])
