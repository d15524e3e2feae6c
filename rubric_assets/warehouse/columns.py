"""The columns of a row type, for Parquet and for DuckDB."""

from dataclasses import dataclass, fields
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, get_args, get_type_hints

import pyarrow as pa

from rubric_assets.warehouse.tables import Row

_TYPES: dict[Any, tuple[str, pa.DataType]] = {
    str: ("VARCHAR", pa.string()),
    int: ("BIGINT", pa.int64()),
    float: ("DOUBLE", pa.float64()),
    bool: ("BOOLEAN", pa.bool_()),
    datetime: ("TIMESTAMP", pa.timestamp("us")),
    list[str]: ("VARCHAR[]", pa.list_(pa.string())),
}


@dataclass(frozen=True)
class Column:
    name: str
    sql_type: str
    arrow_type: pa.DataType
    comment: str


EXPERIMENT = Column("experiment", *_TYPES[str], "The name in the spec.")
CELL = Column("cell", *_TYPES[str], "The unit of work that made the row; joins to cells.")
_KNOWN: dict[type[Row], tuple[Column, ...]] = {}


def own_columns(row_type: type[Row]) -> tuple[Column, ...]:
    if row_type in _KNOWN:
        return _KNOWN[row_type]
    hints = get_type_hints(row_type, include_extras=True)
    columns = []
    for field in fields(row_type):
        kind, comment = get_args(hints[field.name])
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        columns.append(Column(field.name, *_TYPES[kind], comment))
    return _KNOWN.setdefault(row_type, tuple(columns))


def columns(row_type: type[Row]) -> tuple[Column, ...]:
    return (EXPERIMENT, *own_columns(row_type), CELL)


def to_arrow(row_type: type[Row], records: list[dict[str, Any]]) -> pa.Table:
    schema = pa.schema([(column.name, column.arrow_type) for column in columns(row_type)])
    return pa.Table.from_pylist(records, schema)
