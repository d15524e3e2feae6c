"""Where a project folder keeps things."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Project:
    root: Path = field(default_factory=Path.cwd)

    @property
    def specs(self) -> Path:
        return self.root / "specs"

    @property
    def dagster_home(self) -> Path:
        return Path(os.environ.get("DAGSTER_HOME") or self.root / "dagster_home")

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse"

    @property
    def database(self) -> Path:
        return self.warehouse / "results.duckdb"

    @property
    def snapshots(self) -> Path:
        return self.warehouse / "snapshots"

    @property
    def results(self) -> Path:
        """Each experiment's rows as Parquet, from which the snapshots are built."""
        return self.warehouse / "results"

    @property
    def responses(self) -> Path:
        """The response store and the ledger: all that was paid for."""
        return self.warehouse / "responses"

    @property
    def reports(self) -> Path:
        return self.warehouse / "reports"

    @property
    def reviews(self) -> Path:
        """Experts' corrections. They are inputs, so they lie outside the warehouse."""
        return self.root / "reviews"

    def skill_choice(self, experiment: str) -> Path:
        """With the responses, which cannot be replayed without knowing the skill's paper."""
        return self.responses / "skills" / f"{experiment}.json"

    def report(self, experiment: str) -> Path:
        return self.reports / f"{experiment}.html"
