"""Writing the report."""

from pathlib import Path

from rubric_assets.files import write_atomic
from rubric_assets.warehouse.querying import query


def write_report(database: Path, experiment: str, out: Path) -> Path:
    import pandas as pd

    rows = query(database, "FROM leaderboard WHERE experiment = ?", [experiment])
    write_atomic(out, "<!doctype html><meta charset=utf-8>" + pd.DataFrame(rows).to_html())
    return out
