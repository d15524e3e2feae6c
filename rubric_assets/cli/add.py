"""`rubrics add`"""

from pathlib import Path

import click

from rubric_assets.cli.output import json_option, print_json, print_text


@click.command()
@click.argument("source")
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The papers or candidates folder.  [default: data/papers, data/candidates]",
)
@click.option(
    "--id", "name", help="The paper's id or the candidate's name.  [default: from SOURCE]"
)
@click.option(
    "--candidate-for", "paper_id", metavar="PAPER", help="Add a candidate for this paper."
)
@click.option("--commit", help="SOURCE is a git URL: take the candidate at this commit.")
@click.option("--system", help="What made the candidate.")
@json_option
def add(
    source: str,
    folder: Path | None,
    name: str | None,
    paper_id: str | None,
    commit: str | None,
    system: str | None,
    as_json: bool,
) -> None:
    """Add a paper from a file, an arXiv id or a URL; or a candidate from a file or a git URL."""
    from rubric_assets.corpus.acquire.candidates import Origin, add_candidate
    from rubric_assets.corpus.acquire.papers import add_paper

    if paper_id:
        if Path(paper_id).name != paper_id or paper_id.startswith("."):
            raise click.UsageError("--candidate-for takes a paper's id, not a path")
        folder = (folder or Path("data", "candidates")) / paper_id
        path = add_candidate(Origin(source, commit, system), folder, name)
        added: dict[str, object] = {"paper": paper_id, "path": path}
        summary = f"Added {path}"
    elif commit or system:
        raise click.UsageError("--commit and --system go with --candidate-for PAPER")
    else:
        folder = folder or Path("data", "papers")
        paper = add_paper(source, folder, name)
        added = {"id": paper.id, "title": paper.title, "path": folder / paper.id}
        summary = f"Added {folder / paper.id}: {paper.title} ({len(paper.sections)} sections)"
    if as_json:
        print_json(added)
    else:
        print_text(summary)
