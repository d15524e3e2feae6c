"""`rubrics review export` and `rubrics review import`."""

from dataclasses import asdict
from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic
from rubric_assets.project import Project


@click.group()
def review() -> None:
    """Have an expert edit a rubric or its verdicts in a spreadsheet."""


@review.command()
@click.argument("experiment")
@click.argument("rubric_id")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The sheet to write: an .xlsx or .csv file that does not exist yet.",
)
@click.option("--verdicts", is_flag=True, help="Export the rubric's verdicts, not the rubric.")
@click.option(
    "--candidate",
    "candidates",
    multiple=True,
    help="Export the verdicts on this candidate only. May be repeated.",
)
@json_option
def export(
    experiment: str,
    rubric_id: str,
    out: Path,
    verdicts: bool,
    candidates: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a sheet for review. RUBRIC_ID is as in the rubrics table."""
    from rubric_assets.review.exporting import export_rubric, export_verdicts
    from rubric_assets.rubric.sheets import sheet_bytes

    kind = out.suffix.lower().removeprefix(".")
    if kind not in ("xlsx", "csv"):
        raise InputError(f"{out}: the name must end in .xlsx or .csv")
    if out.exists():
        raise InputError(f"{out}: the file exists and may hold a review; choose another name")
    if verdicts or candidates:
        rows = export_verdicts(Project().database, experiment, rubric_id, candidates)
        advice = "Change a wrong verdict, and put yes under confirmed beside a right one."
    else:
        rows = export_rubric(Project().database, experiment, rubric_id)
        advice = "Edit, add or delete rows."
    write_atomic(out, sheet_bytes(rows, out, kind))
    if as_json:
        print_json({"path": str(out), "n_rows": len(rows)})
    else:
        print_text(f"Wrote {len(rows)} rows to {out}. {advice}")
        print_text(f"Leave the origin column as it is. Then: rubrics review import {out}")


@review.command(name="import")
@click.argument("sheet", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def import_(sheet: Path, as_json: bool) -> None:
    """Store an edited sheet under reviews/. The next run applies it."""
    from rubric_assets.review.importing import ImportedRubric, import_sheet

    done = import_sheet(sheet, Project().reviews)
    if isinstance(done, ImportedRubric):
        is_new = done.is_new
        summary = f"{done.n_criteria} criteria, {done.n_reworded_or_added} reworded or added"
    else:
        is_new = done.n_new > 0
        summary = f"{done.n_corrected} verdicts corrected, {done.n_confirmed} confirmed"
        if done.n_notes_ignored:
            note(f"{done.n_notes_ignored} notes were not stored: change or confirm their verdicts")
    if as_json:
        print_json(asdict(done))
        return
    print_text(f"{done.rubric_id}: {summary}.")
    print_text(f"Stored. Run {done.experiment} again to apply it." if is_new else "Nothing is new.")
