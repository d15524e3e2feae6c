"""`rubrics review export` and `rubrics review import`."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic
from rubric_assets.project import Project

if TYPE_CHECKING:
    from rubric_assets.review.importing import ImportedRubric, ImportedVerdicts


@click.group()
def review() -> None:
    """Have an expert edit a rubric or its verdicts in a spreadsheet."""


@review.command()
@click.argument("experiment")
@click.argument("rubric_id", required=False)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="A new .xlsx or .csv file; or, for several rubrics, a folder for a sheet of each.",
)
@click.option("--verdicts", is_flag=True, help="Export the verdicts, not the rubric.")
@click.option(
    "--candidate",
    "candidates",
    multiple=True,
    help="Export the verdicts on this candidate only. May be repeated.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Export the N verdicts most worth an expert's time.",
)
@json_option
def export(
    experiment: str,
    rubric_id: str | None,
    out: Path,
    verdicts: bool,
    candidates: tuple[str, ...],
    limit: int | None,
    as_json: bool,
) -> None:
    """Write sheets for review.

    RUBRIC_ID is as in the rubrics table, or a pattern such as '*/direct/*'. Without it, each
    paper's current rubric is taken.
    """
    from rubric_assets.metrics.systems import current_rubrics
    from rubric_assets.review.exporting import rubric_rows, verdict_rows
    from rubric_assets.review.published import file_name, published
    from rubric_assets.rubric.sheets import sheet_bytes
    from rubric_assets.warehouse.tables.judged import ScoreRow

    project, is_file = Project(), out.suffix.lower() in (".xlsx", ".csv")
    verdicts = bool(verdicts or candidates or limit)
    with published(project.database, experiment) as results:
        rubrics, is_one = results.matching(rubric_id or "*"), rubric_id in results.rubrics
        if not rubric_id:
            # Where a paper has scores, its current rubric is one that the judge took.
            judged = {row.rubric_id for row in results.rows(ScoreRow)}
            papers = {row.paper for row in rubrics if row.rubric_id in judged}
            rubrics = [r for r in rubrics if r.rubric_id in judged or r.paper not in papers]
            # A paper that supplied the example is out of the means, but still worth reviewing.
            current = current_rubrics([replace(row, excluded_reason=None) for row in rubrics])
            rubrics = [results.rubrics[id_] for ids in current.values() for id_ in ids]
        rubrics = rubrics if is_one else results.latest(rubrics)
        if not is_file and (verdicts or (is_one and out.suffix)):
            raise InputError(f"{out}: the name must end in .xlsx or .csv")
        if verdicts:
            ranked = bool(limit) or not is_one
            sheets = {out: verdict_rows(project, results, rubrics, candidates, ranked)[:limit]}
        elif is_file and len(rubrics) > 1:
            raise InputError(f"{out}: {len(rubrics)} rubrics need a sheet each; name a folder")
        else:
            paths = (out if is_file else out / f"{file_name(r.rubric_id)}.xlsx" for r in rubrics)
            sheets = {
                p: rubric_rows(project, results, r) for p, r in zip(paths, rubrics, strict=True)
            }
    for path in filter(Path.exists, sheets):
        raise InputError(f"{path}: the file exists and may hold a review; choose another name")
    for path, rows in sheets.items():
        write_atomic(path, sheet_bytes(rows, path, path.suffix.lower().removeprefix(".")))
    n_rows = sum(map(len, sheets.values()))
    if as_json:
        print_json({"path": str(out), "n_rows": n_rows, "sheets": list(sheets)})
        return
    advice = "Change a wrong verdict, and put yes under confirmed beside a right one."
    print_text(
        f"Wrote {n_rows} rows to {out}. {advice if verdicts else 'Edit, add or delete rows.'}"
    )
    edited = out if is_file else out / "*.xlsx"
    print_text(f"Leave the origin column as it is. Then: rubrics review import {edited}")


@review.command(name="import")
@click.argument("sheets", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--reviewer", help="Who edited the sheets.  [default: each sheet's name]")
@json_option
def import_(sheets: tuple[Path, ...], reviewer: str | None, as_json: bool) -> None:
    """Store edited sheets under reviews/, merged with others'. The next run applies them."""
    from rubric_assets.review.importing import import_sheet

    project, imported = Project(), []
    for sheet in sheets:
        folder = sheet.resolve().parent
        name = sheet.name if folder == project.root.resolve() else f"{folder.name}/{sheet.name}"
        imported.append(import_sheet(sheet, project, reviewer or name))
        _summarize(imported[-1], note if as_json else print_text)
    if as_json:
        documents = list(map(asdict, imported))
        print_json(documents[0] if len(sheets) == 1 else {"sheets": documents})


def _summarize(done: "ImportedRubric | ImportedVerdicts", say: Callable[[str], None]) -> None:
    from rubric_assets.review.importing import ImportedRubric

    if isinstance(done, ImportedRubric):
        is_new = done.is_new
        summary = f"{done.n_criteria} criteria, {done.n_reworded_or_added} reworded or added"
        if done.merged_with:
            summary += f", merged with the edits of {', '.join(done.merged_with)}"
        if done.replaces:
            note(
                f"Warning: this takes the place of the same reviewer's edits in {done.replaces}. "
                "If those were another's, import their sheet again with --reviewer NAME."
            )
    else:
        is_new = done.n_new > 0
        summary = f"{done.n_corrected} verdicts changed, {done.n_confirmed} confirmed"
        if done.n_notes_ignored:
            note(f"{done.n_notes_ignored} notes were not stored: change or confirm their verdicts")
    say(f"{done.rubric_id}: {summary}.")
    for conflict in done.conflicts:
        say(f"Conflict: {conflict}.")
    say(f"Stored. Run {done.experiment} again to apply it." if is_new else "Nothing is new.")
