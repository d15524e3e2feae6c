"""Each shipped view and query at a million judgments, and the summary statistics at that size."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import duckdb

from benchmarks.simulated import Size, build, study_rows
from rubric_assets.cli.output import print_table
from rubric_assets.metrics.options import MetricOptions
from rubric_assets.metrics.rows import summary_rows
from rubric_assets.warehouse.tables import TABLES, Row

QUERIES = Path(__file__).parents[1] / "warehouse" / "queries"
COPIES = 10
_BASELINE = "SELECT experiment, rubric_id, criterion_id, count(*) FROM judgments GROUP BY ALL"
_RENAMED = {
    "paper": "copies.n || paper",
    "rubric_id": "copies.n || rubric_id",
    "call_id": "md5(copies.n || call_id)",
    "call_ids": "[md5(copies.n || id) FOR id IN call_ids]",
}


def copy_papers(path: Path) -> None:
    with duckdb.connect(path) as connection:
        for table in (*TABLES, "llm_calls"):
            columns = connection.table(table).columns
            changes = ", ".join(
                f"{new} AS {old}" for old, new in _RENAMED.items() if old in columns
            )
            if "paper" in columns:
                connection.execute(
                    f"INSERT INTO {table} SELECT t.* REPLACE ({changes}) "
                    f"FROM {table} t, range(1, {COPIES}) copies(n) ORDER BY copies.n"
                )


def summarize_copies(rows: list[Row]) -> Callable[[], object]:
    rubrics, metrics, scores = (
        [
            replace(row, paper=f"{n}{row.paper}", rubric_id=f"{n}{row.rubric_id}")
            for n in range(COPIES)
            for row in rows
            if row.table == table
        ]
        for table in ("rubrics", "metrics", "scores")
    )
    return lambda: summary_rows(rubrics, metrics, scores, MetricOptions())


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def time_query(path: Path, query: str) -> tuple[float, float]:
    """Every row and column, on a connection that has read nothing yet."""
    with duckdb.connect(path, read_only=True) as connection:
        connection.execute("SET enable_progress_bar = false")
        return timed(lambda: connection.sql(query).to_arrow_table())


@click.command(help=__doc__)
def main() -> None:
    rows = study_rows(Size())
    with TemporaryDirectory() as folder:
        path = build(Path(folder) / "results.duckdb", rows)
        copy_papers(path)
        with duckdb.connect(path, read_only=True) as connection:
            views = connection.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal")
            queries = {name: f"FROM {name}" for (name,) in views.fetchall()}
            ((judgments,),) = connection.table("judgments").count("*").fetchall()
        queries |= {file.name: file.read_text("utf-8") for file in sorted(QUERIES.glob("*.sql"))}
        times = {"baseline: group the judgments": time_query(path, _BASELINE)}
        times |= {name: time_query(path, query) for name, query in queries.items()}
    times["summary statistics, in Python"] = timed(summarize_copies(rows))
    baseline = next(iter(times.values()))[0]
    print_table(
        ["", "Seconds", "CPU seconds", "Times the baseline"],
        [(name, wall, cpu, f"{wall / baseline:.1f}") for name, (wall, cpu) in times.items()],
        f"{judgments:,} judgments",
    )


if __name__ == "__main__":
    main()
