"""The results of one experiment on disk: Parquet for each cell, and JSON for its paid work."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from rubric_assets.errors import InputError
from rubric_assets.files import digest, replacing, write_atomic
from rubric_assets.project import Project
from rubric_assets.warehouse.columns import own_columns, to_arrow
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.provenance import CheckResultRow, FailureRow

FORMAT_VERSION = 2

RowType = TypeVar("RowType", bound=Row)


class Stamped(BaseModel):
    format_version: int = FORMAT_VERSION


Record = TypeVar("Record", bound=Stamped)


class Address(BaseModel, frozen=True):
    """One partition of one asset. `paper` is empty for what belongs to the whole experiment."""

    asset: str
    paper: str


class StoredCell(Stamped):
    """Written after the cell's Parquet files, so a cell is in the store whole or not at all."""

    id: str
    address: Address
    key: str
    inputs: dict[str, Any]
    spec_hash: str
    created_at: datetime
    content: str
    tables: list[str]
    unfinished: str = ""
    failed: bool = False
    code: str = ""
    method: str | None = None
    outdated: bool = False
    """Today's code would send other requests for its paid work."""
    source: str = ""
    edition: str = ""
    """Names the input that it read, for as long as the user does not change that."""
    readings: list[str] = []
    """The hashes that releases have made of this edition, today's last."""
    aliases: list[str] = []
    """Those of the same file under other categories."""
    signatures: dict[str, str] = {}
    """Of the files that it read."""


class PaidRecord(Stamped):
    """Names the work that a model did for a cell. Earlier work stays in its own file."""

    id: str
    address: Address
    key: str
    inputs: dict[str, Any]
    method: str
    readings: dict[str, str]
    spec_hash: str
    content: str


class Attempt(Stamped):
    """How the latest materialization of a partition ended."""

    state: str
    computed: int = 0
    stopped: str = ""
    """Why no further call could be made, if so."""
    failures: list[FailureRow]
    checks: list[CheckResultRow]


class Manifest(Stamped):
    """What is current in an experiment. All else in its store is history."""

    spec_path: str
    """Relative to the project, where it lies inside."""
    code: str = ""
    cells: list[StoredCell]
    failures: list[FailureRow]
    checks: list[CheckResultRow]


class ResultStore:
    def __init__(self, project: Project, experiment: str) -> None:
        self.experiment = experiment
        self.folder = project.results / experiment

    @classmethod
    def all(cls, project: Project) -> list["ResultStore"]:
        return [cls(project, path.name) for path in sorted(project.results.glob("*/"))]

    def find(self, address: Address, cell_id: str) -> StoredCell | None:
        return _load(self._partition(address) / f"{cell_id}.cell.json", StoredCell)

    def cells(self, address: Address) -> list[StoredCell]:
        """Current or not, the latest first."""
        cells = (_load(path, StoredCell) for path in self._partition(address).glob("*.cell.json"))
        return sorted(filter(None, cells), key=lambda cell: cell.created_at, reverse=True)

    def every_cell(self) -> Iterator[StoredCell]:
        for path in sorted(self.folder.rglob("*.cell.json")):
            if cell := _load(path, StoredCell):
                yield cell

    def save(
        self, address: Address, cell_id: str, rows: Sequence[Row], facts: Mapping[str, Any]
    ) -> StoredCell:
        """`facts` are the fields of `StoredCell` that the rows do not give."""
        records: dict[type[Row], list[dict[str, Any]]] = defaultdict(list)
        for row in rows:
            records[type(row)].append({**vars(row), "experiment": self.experiment, "cell": cell_id})
        cell = StoredCell(
            id=cell_id,
            address=address,
            created_at=datetime.now(UTC).replace(tzinfo=None),
            content=digest([(row.table, vars(row)) for row in rows]),
            tables=[row_type.table for row_type in records],
            **facts,
        )
        for row_type, table in records.items():
            with replacing(self.parquet(cell, row_type.table)) as path:
                pq.write_table(to_arrow(row_type, table), path, compression="zstd")
        write_atomic(self.file(cell), cell.model_dump_json())
        return cell

    def file(self, cell: StoredCell) -> Path:
        return self._partition(cell.address) / f"{cell.id}.cell.json"

    def find_paid(self, address: Address, paid_id: str) -> PaidRecord | None:
        return _load(self._partition(address) / f"{paid_id}.paid.json", PaidRecord)

    def paid_records(self, address: Address) -> Iterator[PaidRecord]:
        """The latest first."""
        paths = self._partition(address).glob("*.paid.json")
        latest_first = sorted(paths, key=lambda path: path.stat().st_mtime_ns, reverse=True)
        return filter(None, (_load(path, PaidRecord) for path in latest_first))

    def save_paid(
        self, address: Address, paid_id: str, work: str, facts: Mapping[str, Any]
    ) -> PaidRecord:
        content = digest(work, facts["method"])
        record = PaidRecord(id=paid_id, address=address, content=content, **facts)
        write_atomic(self._work_file(record), gzip.compress(work.encode(), 3))
        write_atomic(self._partition(address) / f"{paid_id}.paid.json", record.model_dump_json())
        return record

    def work(self, record: PaidRecord) -> bytes:
        path = self._work_file(record)
        try:
            return gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(_damaged(path, f"{record.id}.paid.json beside it")) from error

    def parquet(self, cell: StoredCell, table: str) -> Path:
        return self._partition(cell.address) / f"{cell.id}.{cell.content[:8]}.{table}.parquet"

    def rows(self, cell: StoredCell, row_type: type[RowType]) -> list[RowType]:
        if row_type.table not in cell.tables:
            return []
        path = self.parquet(cell, row_type.table)
        names = [column.name for column in own_columns(row_type)]
        try:
            with pq.ParquetFile(path) as file:
                # A file of an earlier format lacks the later columns, which have defaults.
                present = [name for name in names if name in file.schema_arrow.names]
                records = file.read(present, use_threads=False).to_pylist()
        except (OSError, pa.ArrowException) as error:
            raise InputError(_damaged(path, f"{cell.id}.cell.json beside it")) from error
        return [row_type(**record) for record in records]

    def attempt(self, address: Address) -> Attempt | None:
        return _load(self._partition(address) / "attempt.json", Attempt)

    def save_attempt(self, address: Address, attempt: Attempt) -> None:
        write_atomic(self._partition(address) / "attempt.json", attempt.model_dump_json())

    def manifest(self) -> Manifest | None:
        return _load(self.folder / "current.json", Manifest)

    def save_manifest(self, manifest: Manifest) -> None:
        """The one that it replaces is kept as an earlier run, if rubrics or scores differ."""
        earlier = self.manifest()
        if earlier and _outcome(earlier) and _outcome(earlier) != _outcome(manifest):
            write_atomic(
                self.folder / "runs" / f"{self.count_runs()}.json", earlier.model_dump_json()
            )
        write_atomic(self.folder / "current.json", manifest.model_dump_json())

    def count_runs(self) -> int:
        """The current one is the last."""
        return 1 + max((int(path.stem) for path in self.folder.glob("runs/[0-9]*.json")), default=0)

    def run(self, number: int) -> Manifest | None:
        return _load(self.folder / "runs" / f"{number}.json", Manifest)

    def lock(self, address: Address) -> FileLock:
        """Two runs that reach the same partition take turns, and the second finds it done."""
        return FileLock(self._partition(address) / "lock")

    def _work_file(self, record: PaidRecord) -> Path:
        return self._partition(record.address) / f"{record.id}.{record.content[:8]}.json.gz"

    def _partition(self, address: Address) -> Path:
        # Quoted, because DuckDB reads `*` and `[` in a file's name as a pattern.
        return self.folder / address.asset / quote(address.paper, safe="")


def _outcome(manifest: Manifest) -> list[str]:
    tables = {"criteria", "scores", "judge_scores"}
    return sorted(cell.content for cell in manifest.cells if tables.intersection(cell.tables))


def _load(path: Path, record_type: type[Record]) -> Record | None:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path}: written in format {fields['format_version']} by a newer rubric-assets; "
                f"this one reads up to format {FORMAT_VERSION}. Upgrade it."
            )
        return record_type.model_validate(fields)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, ValidationError) as error:
        raise InputError(_damaged(path, "it")) from error


def _damaged(path: Path, what_to_delete: str) -> str:
    return (
        f"{path}: the file is damaged. Delete {what_to_delete} and run again: "
        "it is rebuilt from the stored responses."
    )
