import math
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text
from rubric_assets.errors import InputError
from rubric_assets.files import code_digest, read_text
from rubric_assets.project import Project


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query_text", metavar="QUERY")
@json_option
def sql(query_text: str, as_json: bool) -> None:
    """Query the results. QUERY is SQL, or the path of a .sql file."""
    from rubric_assets.warehouse.querying import query

    if query_text.lower().endswith(".sql") and "\n" not in query_text:
        query_text = read_text(Path(query_text), limit_mb=1)
    _warn_of_earlier_rows()
    rows = query(Project().database, query_text)
    if as_json:
        print_json(_plain(rows))
    elif rows:
        print_table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        print_text("No rows.")


def _warn_of_earlier_rows() -> None:
    from rubric_assets.warehouse.store import ResultStore

    for store in ResultStore.all(Project()):
        with suppress(InputError):  # The database is whole without it.
            if (manifest := store.manifest()) and manifest.code != code_digest():
                note(
                    f"Warning: an earlier release derived the rows of {store.experiment}. "
                    f"`rubrics report {manifest.spec_path}` derives them anew, with no call."
                )


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None  # JSON has no NaN
    return value
