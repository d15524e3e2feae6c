"""`rubrics report`: an experiment's results as one HTML file."""

from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.project import Project


@click.command()
@click.argument("spec", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: warehouse/reports/NAME.html]",
)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for each table as CSV, Parquet, Markdown and LaTeX, and figures as PDF and SVG.",
)
@json_option
def report(spec: Path, out: Path | None, export: Path | None, as_json: bool) -> None:
    """Write the results of SPEC as one HTML file that opens offline. It calls no model."""
    from rubric_assets.report.build import write_report
    from rubric_assets.spec.loading import read_spec_file
    from rubric_assets.study.publishing import bring_up_to_date
    from rubric_assets.study.study import Study

    study = Study(read_spec_file(spec), project := Project())
    name, warning = study.spec.name, bring_up_to_date(study, note)
    if warning:
        note(f"Warning: {warning}")
    path = write_report(project.database, name, out or project.report(name), export)
    if as_json:
        print_json(
            {"report": path.resolve(), "export": export and export.resolve(), "warning": warning}
        )
        return
    print_text(f"Report: {path}")
    if export:
        print_text(f"Tables and figures: {export}")
