"""Time and memory of a whole study and of its rerun, at two numbers of papers, with no latency."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.synthetic import measure, run_study, scripted_server, write_study
from rubric_assets.cli.output import print_table
from rubric_assets.project import Project
from rubric_assets.warehouse.querying import query

_EMBED = "from rubric_assets.embedding import open_embedder; open_embedder().embed(['A word.'])"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, nargs="+", default=[2, 20])
    parser.add_argument("--criteria", type=int, default=101, help="in each rubric")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model_mb = measure(Path(folder), "-c", _EMBED).peak_mb
    rows, baseline = [], None
    for papers in options.papers:
        with tempfile.TemporaryDirectory() as folder, scripted_server(latency=0) as base_url:
            spec = write_study(Path(folder), base_url, papers, options.criteria)
            first, again = run_study(spec), run_study(spec)
            (count,) = query(Project(Path(folder)).database, "SELECT count(*) AS n FROM judgments")
        memory = first.peak_mb - model_mb
        baseline = baseline or (first.seconds, memory)
        growth = (first.seconds / baseline[0], memory / baseline[1])
        rows.append(
            (papers, count["n"], round(first.seconds), round(memory), again.seconds, *growth)
        )
    print_table(
        ("papers", "judgments", "seconds", "MB", "rerun, s", "time ratio", "memory ratio"),
        rows,
        f"MB is the peak beyond the {model_mb:.0f} MB of the loaded embedding model",
    )


if __name__ == "__main__":
    main()
