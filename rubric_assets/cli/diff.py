"""`rubrics diff`: what changed between two runs, experiments or judges."""

from typing import Any

import click

from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text
from rubric_assets.project import Project

_ROWS_SHOWN = 40


@click.command()
@click.argument("a")
@click.argument("b", required=False)
@json_option
def diff(a: str, b: str | None, as_json: bool) -> None:
    """Show the scores and verdicts that changed from A to B, and which input did.

    Each is an experiment's name or spec, or a graded file. NAME@2 is its second run, NAME@previous
    the one before the last, and NAME:JUDGE one of its `judges`. A alone is compared with its
    previous run. It calls no model.
    """
    from rubric_assets.study.diffing import differences, open_side

    sides = (a, b) if b else (f"{a}@previous", a)
    found = differences(*(open_side(Project(), side) for side in sides))
    for warning in found["warnings"]:
        note(f"Warning: {warning}")
    (print_json if as_json else _print)(found)


def _print(found: dict[str, Any]) -> None:
    from rubric_assets.measures import METRICS

    print_text(
        f"From {found['a']} to {found['b']}: {len(found['scores'])} of {found['n_compared']} "
        f"scores changed, and {len(found['verdicts'])} verdicts turned."
    )
    means = [row for row in found["means"] if METRICS[row["metric"]].headline]
    rubrics = [
        {name: len(value) if isinstance(value, list) else value for name, value in row.items()}
        for row in found["rubrics"]
    ]
    scores = [row | {"changed": ", ".join(row["changed"]) or "no input"} for row in found["scores"]]
    _table("Means", means, "setting", "model", "metric", "threshold", "before", "after")
    _table("Criteria", rubrics, "rubric_id", "removed", "added", "reweighted")
    _table("Scores", scores, "rubric_id", "candidate", "before", "after", "n_turned", "changed")
    columns = ("rubric_id", "candidate", "text", "before", "after", "reason_after")
    _table("Verdicts", found["verdicts"], *columns)
    for side in ("a", "b"):
        alone = [{"score": name} for name in found[f"only_in_{side}"]]
        _table(f"Only in {found[side]}", alone, "score")


def _table(title: str, rows: list[dict[str, Any]], *columns: str) -> None:
    if len(rows) > _ROWS_SHOWN:
        title += f": the first {_ROWS_SHOWN} of {len(rows):,}; --json has all"
    if rows:
        shown = ([row[column] for column in columns] for row in rows[:_ROWS_SHOWN])
        print_table([column.replace("_", " ") for column in columns], shown, title)
