"""`rubrics evidence`: what the judge would be shown."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.judging.registry import EVIDENCE_NAMES

if TYPE_CHECKING:
    from rubric_assets.corpus.repository import Repository, Skipped

_LISTED_FOR_A_REASON = 5


@click.command()
@click.argument("rubric_file", metavar="RUBRIC", type=click.Path(path_type=Path))
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--evidence",
    type=click.Choice(EVIDENCE_NAMES, case_sensitive=False),
    default="passages",
    help="The best passages (default), the ten most relevant files, or the repository.",
)
@click.option("--paper", "paper_file", type=click.Path(exists=True, path_type=Path))
@click.option("--context-tokens", type=click.IntRange(min=256), help="The judging model's context.")
@json_option
def evidence(
    rubric_file: Path,
    repo: Path,
    evidence: str,
    paper_file: Path | None,
    context_tokens: int | None,
    as_json: bool,
) -> None:
    """Show what a judge would see of REPO for each criterion. No model is called."""
    from rubric_assets.corpus.reading import read_paper
    from rubric_assets.embedding import open_embedder
    from rubric_assets.judging.evidence.gathering import USUAL_CONTEXT_TOKENS
    from rubric_assets.judging.judge import Judge
    from rubric_assets.judging.options import JudgeOptions
    from rubric_assets.rubric.categories import with_categories
    from rubric_assets.rubric.reading import read_rubric

    rubric = with_categories(read_rubric(rubric_file))
    options = JudgeOptions(model="any", evidence=evidence)
    judge = Judge(options, {}, open_embedder(), context_tokens or USUAL_CONTEXT_TOKENS)
    if judge.notice:
        note(judge.notice)
    paper = read_paper(paper_file) if paper_file else None
    repository = read_candidate(repo, rubric_file)
    note_skipped(judge.left_out(repository))
    cases = judge.cases(rubric, repository, paper)
    shown = [
        {"id": criterion.id, "text": criterion.text, "passages": case.evidence if case else ()}
        for criterion, case in zip(rubric.criteria, cases, strict=True)
    ]
    (_print_json if as_json else _print_places)(shown, said_once=judge.evidence == "repository")


def _print_json(shown: list[dict[str, Any]], said_once: bool) -> None:
    said = set()
    for entry in shown:
        passages = entry["passages"]
        entry["passages"] = [
            {"path": p.path, "start_line": p.start_line, "end_line": p.end_line}
            | {"text": None if said_once and p in said else p.text}
            for p in passages
        ]
        said.update(passages)
    print_json(shown)


def _print_places(shown: list[dict[str, Any]], said_once: bool) -> None:
    before = None
    for entry in shown:
        places = [f"  {p.path}:{p.start_line}-{p.end_line}" for p in entry["passages"]]
        lines = ["  the same"] if said_once and places and places == before else places
        print_text("\n".join([f"{entry['id']}: {entry['text']}", *(lines or ["  nothing"]), ""]))
        before = places


def read_candidate(path: Path, *ours: Path | None) -> "Repository":
    """Read it without the command's own files, and list what was skipped."""
    from rubric_assets.corpus.candidates import lying_in, read_without
    from rubric_assets.project import Project

    repository = read_without(path, lying_in(path, [Project().responses, *ours]))
    note_skipped(repository.skipped)
    return repository


def note_skipped(files: "Iterable[Skipped]") -> None:
    by_reason: dict[str, list[str]] = {}
    for skipped in files:
        by_reason.setdefault(skipped.reason, []).append(skipped.path)
    for reason, paths in by_reason.items():
        more = len(paths) - _LISTED_FOR_A_REASON
        listed = ", ".join(paths[:_LISTED_FOR_A_REASON])
        note(f"Skipped ({reason}): {listed}" + (f" and {more} more" if more > 0 else ""))
