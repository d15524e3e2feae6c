"""`rubrics evidence`: what the judge would be shown."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text

if TYPE_CHECKING:
    from rubric_assets.corpus.repository import Repository

_LISTED_FOR_A_REASON = 5

evidence_option = click.option(
    "--evidence",
    type=click.Choice(["passages", "files"]),
    default="passages",
    help="Show the judge the best passages (default), or the ten most relevant files.",
)


@click.command()
@click.argument("rubric_file", metavar="RUBRIC", type=click.Path(path_type=Path))
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@evidence_option
@json_option
def evidence(
    rubric_file: Path, repo: Path, evidence: Literal["passages", "files"], as_json: bool
) -> None:
    """Show the passages of REPO that bear on each criterion, best first."""
    from rubric_assets.embedding import open_embedder
    from rubric_assets.judging.evidence import gathering
    from rubric_assets.judging.evidence.search import Search
    from rubric_assets.rubric.reading import read_rubric

    rubric = read_rubric(rubric_file)
    repository = read_candidate(repo)
    found = gathering.gather(
        Search(repository, open_embedder()),
        gathering.queries_for(rubric, repository),
        evidence,
        gathering.room_for(gathering.USUAL_CONTEXT_TOKENS),
    )
    pairs = zip(rubric.criteria, found, strict=True)
    if as_json:
        keys = ("path", "start_line", "end_line", "text")
        print_json(
            [
                {
                    "id": criterion.id,
                    "text": criterion.text,
                    "passages": [{key: getattr(p, key) for key in keys} for p in passages],
                }
                for criterion, passages in pairs
            ]
        )
        return
    for criterion, passages in pairs:
        places = [f"  {p.path}:{p.start_line}-{p.end_line}" for p in passages]
        print_text("\n".join([f"{criterion.id}: {criterion.text}", *(places or ["  nothing"]), ""]))


def read_candidate(path: Path) -> "Repository":
    """Read it, and list what was skipped."""
    from rubric_assets.corpus.candidates import read_repository

    repository = read_repository(path)
    by_reason: dict[str, list[str]] = {}
    for skipped in repository.skipped:
        by_reason.setdefault(skipped.reason, []).append(skipped.path)
    for reason, paths in by_reason.items():
        more = len(paths) - _LISTED_FOR_A_REASON
        listed = ", ".join(paths[:_LISTED_FOR_A_REASON])
        note(f"Skipped ({reason}): {listed}" + (f" and {more} more" if more > 0 else ""))
    return repository
