"""The views: each file here is SQL, and a Jinja template over the registry of metrics."""

from importlib.resources import files

import duckdb
from jinja2 import Environment, StrictUndefined

from rubric_assets.measures import METRICS, RANKED_BY

# Comments on the columns that many views have.
_COMMON = {
    "experiment": "The name of the spec.",
    "paper": "As in papers.",
    "judge": "Who judged. The similarity judge is a weak baseline.",
    **dict.fromkeys(("rubric_id", "setting", "model", "origin", "repeat"), "As in rubrics."),
}


def create_views(connection: duckdb.DuckDBPyConnection) -> None:
    environment = Environment(undefined=StrictUndefined)
    environment.filters["literal"] = duckdb.ConstantExpression
    for file in sorted(files(__package__).iterdir(), key=str):
        if file.name.endswith(".sql"):
            template = environment.from_string(file.read_text(encoding="utf-8"))
            connection.execute(template.render(metrics=METRICS, ranked_by=RANKED_BY))
    bare = "SELECT table_name, column_name FROM duckdb_columns WHERE comment IS NULL"
    for view, column in connection.sql(bare).fetchall():
        if column in _COMMON:
            connection.execute(f"COMMENT ON COLUMN {view}.{column} IS '{_COMMON[column]}'")
