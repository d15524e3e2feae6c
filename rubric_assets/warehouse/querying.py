"""Reading the published database."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb

from rubric_assets.errors import InputError


@contextmanager
def reading(database: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A read-only connection, even while an analyst has the file open for writing."""
    if not database.exists():
        raise InputError(f"{database} does not exist; `rubrics run SPEC` in this folder makes it")
    snapshot, opened = database.resolve(), False
    try:
        with ExitStack() as stack:
            try:
                connection = duckdb.connect(snapshot, read_only=True)
            except (duckdb.IOException, duckdb.ConnectionException):
                folder = stack.enter_context(tempfile.TemporaryDirectory())
                connection = duckdb.connect(shutil.copy(snapshot, folder), read_only=True)
            stack.enter_context(connection)
            connection.execute("SET enable_progress_bar = false")
            opened = True
            yield connection
    except duckdb.Error as error:
        damaged = not opened or snapshot.name in str(error) or "Corrupt" in str(error)
        way_out = ". If it is damaged, delete it: `rubrics run SPEC` builds it again at no cost"
        raise InputError(f"{database}: {error}{way_out if damaged else ''}") from None


def query(database: Path, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
    with reading(database) as connection:
        cursor = connection.execute(sql, parameters)
        names = _distinct([column[0] for column in cursor.description or ()])
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a row object must lose neither."""
    distinct: list[str] = []
    for name in names:
        while name in distinct:
            name += "_"
        distinct.append(name)
    return distinct
