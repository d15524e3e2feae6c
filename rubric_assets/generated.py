"""The files of this repository that are made from the code. Run it to write them again."""

import json
import tempfile
from itertools import groupby
from pathlib import Path

from rubric_assets.spec.model import Spec
from rubric_assets.warehouse.publish import build_database
from rubric_assets.warehouse.querying import query

_INTRODUCTION = """\
# Schema

The tables and views of `warehouse/results.duckdb`, generated from its comments by
`make generated`. Each table but `llm_calls` has a twin in the schema `history`, which holds
the rows that are no longer current. [SQL](sql.md) shows how to use them.
"""
_COLUMNS = """
    WITH relations AS (
        SELECT 'Tables' AS kind, table_name, comment FROM duckdb_tables() WHERE schema_name = 'main'
        UNION ALL
        SELECT 'Views', view_name, comment FROM duckdb_views() WHERE NOT internal
    )
    SELECT kind, table_name, relations.comment AS about, column_name, data_type, c.comment
    FROM relations JOIN duckdb_columns() c USING (table_name)
    WHERE c.schema_name = 'main' AND NOT c.internal
    ORDER BY kind DESC, table_name, column_index
"""


def generated_files() -> dict[str, str]:
    return {
        "specs/spec.schema.json": json.dumps(Spec.model_json_schema(), indent=2) + "\n",
        "docs/schema.md": _schema_page(),
    }


def _schema_page() -> str:
    with tempfile.TemporaryDirectory() as folder:
        build_database(database := Path(folder, "empty.duckdb"), [])
        columns = query(database, _COLUMNS)
    lines = [_INTRODUCTION]
    for kind, of_kind in groupby(columns, lambda column: column["kind"]):
        lines.append(f"## {kind}\n")
        for (name, about), own in groupby(of_kind, lambda c: (c["table_name"], c["about"])):
            lines += [f"### {name}\n", f"{about}\n", "| Column | Type | Meaning |", "|---|---|---|"]
            for column in own:
                meaning = str(column["comment"]).replace("|", "\\|")
                lines.append(f"| `{column['column_name']}` | {column['data_type']} | {meaning} |")
            lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    for name, text in generated_files().items():
        Path(name).write_text(text, encoding="utf-8")
