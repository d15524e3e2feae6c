"""Where a project folder keeps things."""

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
        return self.root / "dagster_home"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse"

    @property
    def database(self) -> Path:
        return self.warehouse / "results.duckdb"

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
