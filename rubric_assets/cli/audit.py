"""`rubrics audit`: from a paper and a repository to a statement that can be sent."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubric_assets.cli.judge import enforce_floor, fail_under_option
from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.project import Project

if TYPE_CHECKING:
    from rubric_assets.audit.statement import Statement
    from rubric_assets.llm.config import ModelConfig

_FILE = click.Path(path_type=Path)
_DEFAULT_OUT = Path("statement.html")


@click.command()
@click.argument("paper")
@click.argument("repo")
@click.option("--commit", help="Take the git repository at this commit.  [default: its newest]")
@click.option("--rubric", "rubric_file", type=_FILE, help="Use this rubric, and write none.")
@click.option(
    "--out",
    type=_FILE,
    multiple=True,
    help="A .html, .md or .json file. May be repeated.  [default: statement.html]",
)
@fail_under_option
@model_options
@json_option
def audit(
    paper: str,
    repo: str,
    commit: str | None,
    rubric_file: Path | None,
    out: Sequence[Path],
    fail_under: float | None,
    model: "ModelConfig | None",
    as_json: bool,
) -> None:
    """Say where REPO does what PAPER says, and where it does not.

    PAPER is a file, a folder, an arXiv id or a URL. REPO is a folder, an archive or a git URL.
    """
    import asyncio
    from dataclasses import asdict

    from rubric_assets.judging.verdicts import Judgment
    from rubric_assets.rubric.reading import read_rubric
    from rubric_assets.tasks.auditing import Subject, audit_once

    if model is None:
        raise click.UsageError("name the model that audits with --model, such as --model gpt-5.4")
    out = out or ([] if as_json else [_DEFAULT_OUT])
    rubric = read_rubric(rubric_file) if rubric_file else None
    subject = Subject(paper, repo, commit, rubric, rubric_file)
    rubric, statement = asyncio.run(audit_once(subject, model, out, Project(), open_session, note))
    if as_json:
        print_json(asdict(statement))
    else:
        _print_answer(statement)
    for path in out:
        note(f"Wrote {path}")
    verdicts = [Judgment(entry.id, entry.verdict or "error", "") for entry in statement.findings]
    enforce_floor(rubric, verdicts, fail_under)


def _print_answer(statement: "Statement") -> None:
    from rubric_assets.audit import outline
    from rubric_assets.audit.outline import WORDING, percent

    lines = [f"{statement.paper['title']}, against {statement.repository['name']}"]
    lines += [
        f"  {part.label}: {'not judged' if part.met is None else percent(part.met)} "
        f"({part.criteria_met} of {part.criteria} criteria)"
        for part in statement.progress
    ]
    lines.append(f"  Score: {statement.score or 0:.3f}, {percent(statement.judged_share)} judged")
    lines += [
        f"{outline.label_of(entry)} ({entry.id}): {outline.headline(entry)}"
        for entry in outline.leading(statement)
    ] or [WORDING["no_leading"]]
    print_text("\n".join([*lines, WORDING["disclaimer"], outline.colophon(statement)]))
