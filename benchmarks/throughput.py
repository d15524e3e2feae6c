"""Judgments a second through `rubrics run`, at 1 s latency and concurrency 100."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.synthetic import (
    CONCURRENCY,
    bare_loop_rate,
    run_study,
    scripted_server,
    write_study,
)
from rubric_assets.cli.output import print_table
from rubric_assets.project import Project
from rubric_assets.warehouse.querying import query

# From the start of the first call to the end of the last, so with all that lies between papers.
_RATE = """
    SELECT count(*) AS calls, avg(input_tokens)::INT AS tokens,
        count(*) / (max(epoch(created_at)) - min(epoch(created_at) - latency_s)) AS rate
    FROM llm_calls
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=3)
    parser.add_argument("--criteria", type=int, default=101, help="in each rubric")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, scripted_server(latency=1) as base_url:
        run_study(write_study(Path(folder), base_url, options.papers, options.criteria))
        (ours,) = query(Project(Path(folder)).database, _RATE)
        bare = bare_loop_rate(base_url, 3000, ours["tokens"])
    print_table(
        ("", "calls", "calls a second", "of the limit", "of the bare loop"),
        [
            (
                "rubrics run",
                ours["calls"],
                ours["rate"],
                ours["rate"] / CONCURRENCY,
                ours["rate"] / bare,
            ),
            ("bare openai loop", 3000, bare, bare / CONCURRENCY, 1.0),
        ],
    )


if __name__ == "__main__":
    main()
