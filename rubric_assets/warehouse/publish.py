"""Publishing: build a new snapshot database, then point `results.duckdb` at it.

Nobody ever writes to a file that an analyst may have open, so analysts never block a run.
"""

import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import duckdb
from filelock import FileLock

from rubric_assets.errors import InputError, RubricsError
from rubric_assets.files import code_digest, digest, replacing, write_atomic
from rubric_assets.project import Project
from rubric_assets.warehouse.database import DatabaseWriter, creating
from rubric_assets.warehouse.store import Manifest, ResultStore, StoredCell
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.provenance import CellRow

Ledger = Callable[[Path], Mapping[str, Sequence[Path]]]
"""Gives the files of each of the ledger's tables, from the folder of responses."""
_SPARE_SNAPSHOTS = 1  # for a reader who has resolved the link and not yet opened the file


@dataclass(frozen=True)
class _Contents:
    manifests: dict[ResultStore, Manifest]
    ledger: Mapping[str, Sequence[Path]]

    @classmethod
    def of(cls, project: Project, ledger: Ledger) -> "_Contents":
        manifests = {
            store: found for store in ResultStore.all(project) if (found := store.manifest())
        }
        return cls(manifests, ledger(project.responses))

    @cached_property
    def name(self) -> str:
        """The end of the file name of a snapshot that holds them."""
        state = digest(
            [manifest.model_dump_json() for manifest in self.manifests.values()],
            [(path.name, path.stat().st_size) for paths in self.ledger.values() for path in paths],
            code_digest(),
        )
        return f"{state[:12]}.duckdb"

    def are_in(self, database: Path) -> bool:
        snapshot = database.resolve()
        return snapshot.exists() and snapshot.name.endswith(self.name) and not _shrank(snapshot)


def is_current(project: Project, ledger: Ledger) -> bool:
    return _Contents.of(project, ledger).are_in(project.database)


def publish(project: Project, ledger: Ledger, warn: Callable[[str], None]) -> None:
    """Make `results.duckdb` show every experiment's current results, unless it does already."""
    with FileLock(project.snapshots / "lock"):
        if project.database.exists() and not project.database.is_symlink():
            _set_aside(project, warn)
        contents = _Contents.of(project, ledger)
        if contents.are_in(project.database):
            return
        previous = project.database.resolve() if project.database.exists() else None
        snapshot = project.snapshots / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{contents.name}"
        _build(snapshot, contents)
        link = project.warehouse / f".{uuid.uuid4().hex}.link"
        link.symlink_to(snapshot.relative_to(project.warehouse))
        link.replace(project.database)
        if previous and _shrank(previous):
            warn(f"{previous} had lost some of its contents, so the database was built again.")
        elif previous and _was_written_to(previous):
            warn(f"Tables that you created are kept in {previous}; ATTACH it to reach them.")
        _prune(project.snapshots)


def build_database(path: Path, rows: Iterable[tuple[str, Row]]) -> None:
    """A database of just these rows, each with its experiment's name."""
    with creating(path) as writer:
        writer.add_rows((experiment, None, row) for experiment, row in rows)


def _build(snapshot: Path, contents: _Contents) -> None:
    for leftover in snapshot.parent.glob(".*.tmp*"):
        if leftover.is_file():
            leftover.unlink()
    try:
        with replacing(snapshot) as path, creating(path) as writer:
            for table, paths in contents.ledger.items():
                writer.add_files(table, paths)
            for store, manifest in contents.manifests.items():
                _add_experiment(writer, store, manifest)
    except duckdb.Error as error:
        raise RubricsError(
            f"{snapshot}: could not be built, so the published database is as it was: {error}. "
            "If a file of responses/ledger is named, delete it: it is written again"
        ) from error
    write_atomic(snapshot.with_suffix(".built"), _stamp(snapshot))


def _add_experiment(writer: DatabaseWriter, store: ResultStore, manifest: Manifest) -> None:
    current = {cell.id for cell in manifest.cells}
    replaced = [cell for cell in store.every_cell() if cell.id not in current]
    _add_cells(writer, store, manifest.cells, "main")
    _add_cells(writer, store, replaced, "history")
    writer.add_rows((store.experiment, None, row) for row in (*manifest.checks, *manifest.failures))


def _add_cells(
    writer: DatabaseWriter, store: ResultStore, cells: Sequence[StoredCell], schema: str
) -> None:
    paths = defaultdict(list)
    for cell in cells:
        for table in cell.tables:
            paths[table].append(store.parquet(cell, table))
    for table, table_paths in paths.items():
        writer.add_files(f"{schema}.{table}", table_paths)
    writer.add_rows(((store.experiment, cell.id, _cell_row(cell)) for cell in cells), schema)


def _cell_row(cell: StoredCell) -> CellRow:
    return CellRow(
        paper=cell.address.paper or None,
        asset=cell.address.asset,
        key=cell.key,
        inputs=json.dumps(cell.inputs),
        spec_hash=cell.spec_hash,
        method=cell.method,
        outdated=cell.outdated,
        created_at=cell.created_at,
    )


def _set_aside(project: Project, warn: Callable[[str], None]) -> None:
    """A copy of the project, or a client that opened the path first, leaves a plain file."""
    kept = project.snapshots / f"kept-{uuid.uuid4().hex[:8]}.duckdb"
    if Path(f"{project.database}.wal").exists():
        raise InputError(f"{project.database}: a plain file with unsaved changes; move it away")
    project.database.rename(kept)
    warn(f"{project.database} was a plain file, not a link to a snapshot. It is kept as {kept}.")


def _stamp(snapshot: Path) -> str:
    status = snapshot.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _shrank(snapshot: Path) -> bool:
    built = snapshot.with_suffix(".built")
    size = built.read_text().partition(" ")[0] if built.exists() else ""
    return size.isdigit() and snapshot.stat().st_size < int(size)


def _was_written_to(snapshot: Path) -> bool:
    built = snapshot.with_suffix(".built")
    untouched = built.exists() and built.read_text() == _stamp(snapshot)
    return not untouched or Path(f"{snapshot}.wal").exists()


def _is_open_for_writing(snapshot: Path) -> bool:
    try:
        duckdb.connect(snapshot, read_only=True).close()
    except duckdb.Error:
        return True
    return False


def _prune(snapshots: Path) -> None:
    for snapshot in sorted(snapshots.glob("[0-9]*.duckdb"))[: -1 - _SPARE_SNAPSHOTS]:
        if not _was_written_to(snapshot) and not _is_open_for_writing(snapshot):
            snapshot.unlink()
            snapshot.with_suffix(".built").unlink()
