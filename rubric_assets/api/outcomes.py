"""What the jobs return."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubric_assets.errors import InputError
from rubric_assets.project import Project

if TYPE_CHECKING:
    from pandas import DataFrame


class Outcome(Mapping[str, Any]):
    """What the command of the same name prints with `--json`."""

    def __init__(self, document: Mapping[str, Any], rows: str) -> None:
        self._document, self._rows = document, rows

    def frame(self, key: str | None = None) -> "DataFrame":
        """One of its lists: by default the judgments, findings, readings or matches."""
        from pandas import DataFrame

        return DataFrame(self[key or self._rows])

    def __getitem__(self, key: str) -> Any:
        return self._document[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._document)

    def __len__(self) -> int:
        return len(self._document)

    def __repr__(self) -> str:
        shown = (
            f"{key}=[{len(value)} items]" if isinstance(value, list) else f"{key}={value!r}"
            for key, value in self.items()
        )
        return f"Outcome({', '.join(shown)})"


class Results:
    """An experiment in a project's database, as its last run left it. It holds no file open."""

    def __init__(self, experiment: str, *, project: str | PathLike[str] = ".") -> None:
        self.experiment, self._project = experiment, Project(Path(project).resolve())
        known = list(self.sql("SELECT experiment FROM experiments")["experiment"])
        if experiment not in known:
            raise InputError(
                f"{self._project.database} has no experiment {experiment!r}; "
                f"it has {', '.join(sorted(known)) or 'none'}"
            )

    @property
    def report(self) -> Path:
        return self._project.report(self.experiment)

    def frame(self, table: str = "leaderboard") -> "DataFrame":
        """This experiment's rows of a table or a view."""
        return self.sql("FROM query_table(?) WHERE experiment = ?", table, self.experiment)

    def sql(self, query: str, *parameters: object) -> "DataFrame":
        """On the whole database, with a `?` for each parameter."""
        from rubric_assets.warehouse.querying import reading

        with reading(self._project.database) as connection:
            return connection.execute(query, parameters).df()

    def __repr__(self) -> str:
        return f"Results({self.experiment!r}, project={str(self._project.root)!r})"
