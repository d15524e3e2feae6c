"""`rubrics lint`: a rubric's faults, found with no judge."""

from dataclasses import asdict
from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("rubric", type=_FILE)
@click.option("--paper", type=_FILE, help="Check numbers and coverage against this paper too.")
@click.option("--sources", is_flag=True, help="List the passage behind each criterion too.")
@json_option
def lint(rubric: Path, paper: Path | None, sources: bool, as_json: bool) -> None:
    """Find repeated, bundled, unverifiable and unsupported criteria in RUBRIC, and its gaps."""
    from rubric_assets.corpus.reading import read_paper
    from rubric_assets.embedding import open_embedder
    from rubric_assets.rubric.reading import read_rubric
    from rubric_assets.trust import lint as rules

    checked = read_rubric(rubric)
    result = rules.lint(read_paper(paper) if paper else None, checked, open_embedder())
    texts: dict[str | None, str] = {criterion.id: criterion.text for criterion in checked.criteria}
    if paper is None:
        note("Without --paper, numbers, coverage and sources are not checked.")
    if as_json:
        links = [{"id": key, **asdict(source)} for key, source in result.sources.items()]
        print_json({"findings": [asdict(f) for f in result.findings], "sources": links})
        return
    if sources and result.sources:
        print_table(
            ["Criterion", "Section", "Passage", "Overlap"],
            [(texts[key], s.heading, s.passage, s.overlap) for key, s in result.sources.items()],
        )
    if result.findings:
        print_table(
            ["Kind", "Finding", "Id", "Criterion"],
            [
                (f.kind, f.message, f.criterion_id, texts.get(f.criterion_id))
                for f in result.findings
            ],
        )
    print_text(f"Criteria: {len(texts)}. Findings: {len(result.findings)}.")
