"""`rubrics export`: all of an experiment's rubrics, or gradings, as files."""

from dataclasses import asdict
from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.project import Project
from rubric_assets.rubric.writing import FORMATS


@click.command()
@click.argument("spec", type=click.Path(path_type=Path))
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    default="json",
    show_default=True,
    help="With paperbench, the folders are laid out as PaperBench's too.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="A new or empty folder.",
)
@click.option("--gradings", is_flag=True, help="Write each rubric with each candidate's verdicts.")
@click.option("--only", default="*", metavar="PATTERN", help="Of rubric ids, such as '*/direct/*'.")
@json_option
def export(spec: Path, format: str, out: Path, gradings: bool, only: str, as_json: bool) -> None:
    """Write every rubric of SPEC, as reviewed where a review exists. It calls no model."""
    from rubric_assets.review.bulk import export_gradings, export_rubrics
    from rubric_assets.review.published import published
    from rubric_assets.spec.loading import read_spec_file
    from rubric_assets.study.publishing import bring_up_to_date
    from rubric_assets.study.study import Study

    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out}: the folder is not empty; choose a new one")
    if gradings and format == "rubricbench":
        raise InputError("rubricbench holds no verdicts; choose another --format")
    study = Study(read_spec_file(spec), Project())
    if warning := bring_up_to_date(study, note):
        note(f"Warning: {warning}")
    with published(study.project.database, study.spec.name) as results:
        write = export_gradings if gradings else export_rubrics
        files = list(write(results, results.latest(results.matching(only)), format, out))
    if not files:
        raise InputError(f"{spec}: no candidate was judged against these rubrics")
    written, refused = [f for f in files if not f.refused], [f.refused for f in files if f.refused]
    if gradings and study.spec.judge.errors == "exclude":
        note("To get this spec's scores from the files, leave out criteria without a verdict.")
    if as_json:
        listed = [asdict(file) for file in written]
        print_json({"path": out, "files": listed, "refused": refused, "warning": warning})
    else:
        print_text(f"Wrote {len(written)} {'gradings' if gradings else 'rubrics'} to {out}")
    if refused:
        raise InputError("\n".join([f"{len(refused)} could not be written:", *refused]))
