"""Building a DuckDB file with the declared tables, their comments and the views."""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from rubric_assets.warehouse.columns import columns, to_arrow
from rubric_assets.warehouse.ledger_tables import LEDGER_TABLES
from rubric_assets.warehouse.store import FORMAT_VERSION
from rubric_assets.warehouse.tables import TABLES, Row
from rubric_assets.warehouse.views import create_views

_FILES_PER_READ = 1000  # bounds DuckDB's memory for file metadata


class DatabaseWriter:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def add_files(self, table: str, paths: Sequence[Path]) -> None:
        for start in range(0, len(paths), _FILES_PER_READ):
            self._connection.execute(
                f"INSERT INTO {table} BY NAME "
                "FROM read_parquet(?, union_by_name = true, hive_partitioning = false)",
                [[str(path) for path in paths[start : start + _FILES_PER_READ]]],
            )

    def add_rows(self, rows: Iterable[tuple[str, str | None, Row]], schema: str = "main") -> None:
        """Each row comes with its experiment and its cell."""
        records: dict[type[Row], list[dict[str, Any]]] = defaultdict(list)
        for experiment, cell, row in rows:
            records[type(row)].append({**vars(row), "experiment": experiment, "cell": cell})
        for row_type, table in records.items():
            arrow = self._connection.from_arrow(to_arrow(row_type, table))
            arrow.insert_into(f"{schema}.{row_type.table}")


@contextmanager
def creating(path: Path) -> Iterator[DatabaseWriter]:
    # The older storage format lets DuckDB 1.x clients open the file.
    config: dict[str, Any] = {"storage_compatibility_version": "v1.0.0", "memory_limit": "1GB"}
    with duckdb.connect(path, config=config) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute("BEGIN")
        _create_tables(connection)
        create_views(connection)
        connection.execute("COMMIT")
        yield DatabaseWriter(connection)


def _create_tables(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("CREATE SCHEMA history")
    for name, row_type in TABLES.items():
        described = {column.name: (column.sql_type, column.comment) for column in columns(row_type)}
        _create_table(connection, name, inspect.getdoc(row_type) or "", described)
        _create_table(connection, f"history.{name}", f"Rows that have left {name}.", described)
    for name, (comment, described) in LEDGER_TABLES.items():
        _create_table(connection, name, comment, described)
    _create_table(
        connection,
        "warehouse_format",
        "The format of this database.",
        {"version": ("INTEGER", "Raised when stored data changes shape.")},
    )
    connection.execute("INSERT INTO warehouse_format VALUES (?)", [FORMAT_VERSION])


def _create_table(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    comment: str,
    described: Mapping[str, tuple[str, str]],
) -> None:
    declared = ", ".join(f'"{column}" {kind}' for column, (kind, _) in described.items())
    statements = [
        f"CREATE TABLE {name} ({declared})",
        f"COMMENT ON TABLE {name} IS {duckdb.ConstantExpression(comment)}",
        *(
            f'COMMENT ON COLUMN {name}."{column}" IS {duckdb.ConstantExpression(text)}'
            for column, (_, text) in described.items()
        ),
    ]
    connection.execute(";".join(statements))
