"""`rubrics convert`."""

from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.rubric.condense import condense
from rubric_assets.rubric.reading import read_with_grades, refuse_partial_credit, split_choice
from rubric_assets.rubric.writing import FORMATS, TREE_FORMATS, format_of, write_rubric


@click.command()
@click.argument("source", type=click.Path(path_type=Path))
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="The format to write. By default, the one that TARGET's suffix names.",
)
@click.option(
    "--condense",
    "size",
    type=click.IntRange(min=1),
    metavar="N",
    help="Write a 1-5 checklist of at most N criteria, which scores differently.",
)
@json_option
def convert(
    source: Path, target: Path, format: str | None, size: int | None, as_json: bool
) -> None:
    """Write the rubric in SOURCE to TARGET, with its verdicts if it has any.

    A format that cannot give the same score is refused.
    """
    format = format_of(target, format)
    rubric, grades = read_with_grades(source)
    verdicts, grounds = grades.verdicts, grades.grounds
    if target.exists() and target.samefile(split_choice(source)[0]):
        raise InputError(f"{target}: this is the file being converted; choose another name")
    if size:
        rubric, verdicts, grounds = condense(rubric, size), {}, {}
    else:
        refuse_partial_credit(grades, source)
    write_rubric(rubric, target, format, verdicts, grounds)
    if any(grounds.values()) and format not in TREE_FORMATS:
        note(f"{format} holds no reasoning or citations, so they were left out")
    if rubric.scale == "tree" and format not in TREE_FORMATS:
        note(
            f"{format} is flat: the leaves keep their shares of the score, but not their ancestors"
        )
    if verdicts and format == "rubricbench":
        note("rubricbench holds no verdicts, so they were left out")
    if as_json:
        print_json({"path": str(target), "format": format, "n_criteria": len(rubric.criteria)})
    else:
        print_text(f"Wrote {len(rubric.criteria)} criteria to {target} as {format}")
