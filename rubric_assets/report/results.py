"""One experiment's rows in the published database."""

from typing import Any

import duckdb

from rubric_assets.errors import InputError
from rubric_assets.measures import METRICS, RANKED_BY

Record = dict[str, Any]
BY_ARM = "setting <> 'reference', model, setting"
LATEST_RUBRICS = """(FROM rubrics WHERE experiment = $1
    QUALIFY version = max(version) OVER (PARTITION BY paper, setting, model, repeat))"""
"""Without the versions that a later review replaces."""


class Results:
    """In every query, `$1` is the experiment."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, experiment: str) -> None:
        self._connection = connection
        self.name = experiment
        if not (found := self.of("experiments")):
            raise InputError(f"the database has no experiment {experiment!r}; `rubrics run` it")
        self.experiment = found[0]
        self.leaderboard = self.of("leaderboard")
        self.metric = next((name for name in RANKED_BY if self.has(name)), RANKED_BY[0])
        """What settings are ranked by: agreement in scores where there is any."""
        self.measured = [r for r in self.leaderboard if any(r[m] is not None for m in METRICS)]
        (scores,) = self.rows(
            """SELECT count(*) AS n, count(*) FILTER (judged_share < 1) AS partial
            FROM scores WHERE experiment = $1 AND NOT synthetic"""
        )
        self.n_scores: int = scores["n"]
        self.n_partial: int = scores["partial"]
        self.mixed = list(dict.fromkeys(row["made"] for row in self.of("methods", "AND mixed")))
        """What more than one method made."""
        self.derived = set(map(arm_name, self.of("rubrics", "AND scale <> 'importance'")))
        """Settings with importances that were derived from weights."""

    def rows(self, sql: str, *parameters: object) -> list[Record]:
        cursor = self._connection.execute(sql, [self.name, *parameters])
        names = [column[0] for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def has(self, metric: str) -> bool:
        return any(row[metric] is not None for row in self.leaderboard)

    def of(self, table: str, rest: str = "") -> list[Record]:
        return self.rows(f"FROM {table} WHERE experiment = $1 {rest}")

    @property
    def judge(self) -> str:
        judge: str = self.experiment["judge"]
        unmarked = self.experiment["weak_judge"] and "weak baseline" not in judge
        return f"{judge} (weak baseline)" if unmarked else judge


def arm_name(row: Record, side: str = "") -> str:
    setting, model = row[f"setting{side}"], row[f"model{side}"]
    return str(setting) if model == "none" else f"{setting} · {model}"
