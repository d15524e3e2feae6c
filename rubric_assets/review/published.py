"""Rubrics and their verdicts, read back from the published database."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import duckdb

from rubric_assets.errors import InputError
from rubric_assets.rubric.model import Rubric
from rubric_assets.warehouse.querying import reading
from rubric_assets.warehouse.rubric_rows import notes_from_rows, rubric_from_rows
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.inputs import PaperRow
from rubric_assets.warehouse.tables.judged import CitationRow, JudgmentRow
from rubric_assets.warehouse.tables.written import CriterionRow, RubricNoteRow, RubricRow

_Row = TypeVar("_Row", bound=Row)


class Published:
    """One experiment's rows."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, experiment: str) -> None:
        self._connection, self.experiment = connection, experiment
        known = connection.execute("SELECT DISTINCT experiment FROM rubrics").fetchall()
        require(experiment, [name for (name,) in known], "experiment")
        rows = sorted(self.rows(RubricRow), key=lambda row: row.rubric_id)
        self.rubrics = {row.rubric_id: row for row in rows if row.n_criteria}
        self.papers = {row.paper: row for row in self.rows(PaperRow)}

    def rows(self, row_type: type[_Row], **equal: str) -> list[_Row]:
        return _rows(self._connection, row_type, "main", experiment=self.experiment, **equal)

    def matching(self, pattern: str) -> list[RubricRow]:
        if pattern in self.rubrics:
            return [self.rubrics[pattern]]
        found = [row for id_, row in self.rubrics.items() if fnmatchcase(id_, pattern)]
        if not found:
            require(pattern, list(self.rubrics), "rubric")
        return found

    def original(self, row: RubricRow) -> RubricRow:
        return self.rubrics[row.parent_id or ""] if row.origin == "reviewed" else row

    def latest(self, rows: Sequence[RubricRow]) -> list[RubricRow]:
        """Each rubric as its last review left it."""
        versions = sorted(self.rubrics.values(), key=lambda row: row.version)
        last = {self.original(row).rubric_id: row for row in versions}
        return [last[id_] for id_ in dict.fromkeys(self.original(row).rubric_id for row in rows)]

    def rubric(self, row: RubricRow) -> Rubric:
        rubric = rubric_from_rows(self.rows(CriterionRow, rubric_id=row.rubric_id), row.scale)
        notes = notes_from_rows(self.rows(RubricNoteRow, rubric_id=row.rubric_id))
        return replace(rubric, notes=notes)

    def judgments(self, row: RubricRow) -> dict[str, dict[str, JudgmentRow]]:
        """By candidate and criterion."""
        found: dict[str, dict[str, JudgmentRow]] = defaultdict(dict)
        for judgment in self.rows(JudgmentRow, rubric_id=row.rubric_id):
            found[judgment.candidate][judgment.criterion_id] = judgment
        return dict(sorted(found.items()))

    def citations(self, row: RubricRow) -> defaultdict[tuple[str, str], list[CitationRow]]:
        found, rows = defaultdict(list), self.rows(CitationRow, rubric_id=row.rubric_id)
        for cited in sorted(rows, key=lambda cited: (cited.path, cited.start_line)):
            found[cited.candidate, cited.criterion_id].append(cited)
        return found


@contextmanager
def published(database: Path, experiment: str) -> Iterator[Published]:
    with reading(database) as connection:
        yield Published(connection, experiment)


def rubric_with_hash(database: Path, content_hash: str) -> Rubric:
    with reading(database) as connection:
        for schema in ("main", "history"):
            query = f"SELECT cell, rubric_id, scale FROM {schema}.rubrics WHERE content_hash = ?"
            if found := connection.execute(query, [content_hash]).fetchone():
                rows = _rows(connection, CriterionRow, schema, cell=found[0], rubric_id=found[1])
                return rubric_from_rows(rows, found[2])
    raise InputError("the results no longer hold the rubric that was exported; export it again")


def file_name(rubric_id: str) -> str:
    """Two ids never get one name."""
    return ".".join(quote(part, safe=" @+").replace(".", "%2E") for part in rubric_id.split("/"))


def require(name: str, known: list[str], kind: str) -> None:
    if name not in known:
        nearest = ", ".join(get_close_matches(name, known, n=5, cutoff=0)) or "none"
        raise InputError(f"the results have no {kind} named {name!r}; the nearest are: {nearest}")


def _rows(
    connection: duckdb.DuckDBPyConnection, row_type: type[_Row], schema: str, **equal: str
) -> list[_Row]:
    """An earlier release's database lacks the newer columns, and tables."""
    tables = "SELECT 1 FROM duckdb_tables() WHERE schema_name = ? AND table_name = ?"
    if not connection.execute(tables, [schema, row_type.table]).fetchone():
        return []
    where = " AND ".join(f"{name} IS NOT DISTINCT FROM ${name}" for name in equal)
    cursor = connection.execute(f"SELECT * FROM {schema}.{row_type.table} WHERE {where}", equal)
    own = {field.name for field in fields(row_type)}
    columns = [(n, column[0]) for n, column in enumerate(cursor.description) if column[0] in own]
    return [row_type(**{name: row[n] for n, name in columns}) for row in cursor.fetchall()]
