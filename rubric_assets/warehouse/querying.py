"""Reading the published database."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from rubric_assets.errors import InputError


def query(database: Path, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
    if not database.exists():
        raise InputError(f"{database} does not exist; `rubrics run SPEC` in this folder makes it")
    try:
        with duckdb.connect(database.resolve(), read_only=True) as connection:
            connection.execute("SET enable_progress_bar = false")
            cursor = connection.execute(sql, parameters)
            names = _distinct([column[0] for column in cursor.description])
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
    except duckdb.Error as error:
        raise InputError(f"{database}: {error}") from None


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a row object must lose neither."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
