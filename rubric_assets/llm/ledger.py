"""The ledger: the store's calls and their requests' texts, as Parquet files.

It holds nothing that the store does not, so what is lost of it is written again.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from filelock import FileLock

from rubric_assets.errors import InputError
from rubric_assets.files import replacing
from rubric_assets.llm.store import Record, ResponseStore
from rubric_assets.llm.texts import Texts, references

_ARROW_TYPES: dict[Any, str] = {str: "string", int: "int64", float: "float64", bool: "bool"}
_CALL_COLUMNS = {
    field.name: _ARROW_TYPES[(*get_args(field.type), field.type)[0]] for field in fields(Record)
} | {"created_at": "timestamp[us]"}
_TEXT_COLUMNS = {"text_id": "string", "text": "string"}
_ROWS_PER_FILE = 10_000


@dataclass(frozen=True)
class Usage:
    """A sum is None when one of its parts is unknown."""

    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


def usage(responses: Path, call_ids: Iterable[str]) -> Usage:
    records = map(ResponseStore(responses).get, set(call_ids))
    rows = [(r.input_tokens, r.output_tokens, r.cost_usd) if r else (None,) * 3 for r in records]
    return Usage(len(rows), *(_total([row[column] for row in rows]) for column in range(3)))


def ledger_tables(responses: Path) -> dict[str, list[Path]]:
    """The files of each table, brought up to date."""
    calls = ledger_files(responses)
    if not calls:
        return {}
    with _lock(responses):
        return {"llm_calls": calls, "llm_texts": _text_files(responses, calls)}


def ledger_files(responses: Path) -> list[Path]:
    """The files of calls, with every stored call that they lacked."""
    store, folder = ResponseStore(responses), responses / "ledger"
    if not responses.is_dir():
        return []
    with _lock(responses):
        entered = _whole_files(folder, "call_id")
        files = list(entered)
        # A kill may have come between writing the last file and moving its calls.
        for key in set(store.fresh_keys()).intersection(entered[files[-1]] if files else ()):
            store.file_away(key)
        fresh = set(store.fresh_keys())
        keys = sorted(fresh | set(store.filed_keys()).difference(*entered.values()))
        for start in range(0, len(keys), _ROWS_PER_FILE):
            part = keys[start : start + _ROWS_PER_FILE]
            rows = [
                vars(record) | {"created_at": datetime.fromisoformat(record.created_at)}
                for record in map(store.get, part)
                if record
            ]
            files.append(folder / f"{int(files[-1].stem) + 1 if files else 0:08d}.parquet")
            _write(files[-1], _CALL_COLUMNS, rows)
            for key in fresh.intersection(part):
                store.file_away(key)
    return files


def counted_by_experiment(responses: Path) -> dict[str, float]:
    totals: dict[str, float] = {}
    for path in ledger_files(responses):
        columns = _read(path, "experiment", "counted_usd")
        for experiment, usd in zip(columns["experiment"], columns["counted_usd"], strict=True):
            totals[experiment] = totals.get(experiment, 0.0) + usd
    return totals


def _text_files(responses: Path, calls: list[Path]) -> list[Path]:
    """One for each file of calls, with those of its texts that no other file has."""
    folder, texts = responses / "ledger" / "texts", ResponseStore(responses).texts
    entered = _whole_files(folder, "text_id")
    known = set().union(*entered.values())
    for source in calls:
        if (path := folder / f"{source.stem}-{source.stat().st_size}.parquet") not in entered:
            outlines = _read(source, "request_outline").get("request_outline", [])
            _write(path, _TEXT_COLUMNS, list(_new_texts(texts, filter(None, outlines), known)))
            entered[path] = []
    return sorted(entered)


def _new_texts(texts: Texts, outlines: Iterable[str], known: set[str]) -> Iterator[dict[str, str]]:
    for text_id in (each for outline in outlines for each in references(outline)):
        if text_id not in known:
            known.add(text_id)
            # Its requests are then NULL in SQL, and `rubrics show` names the file.
            with suppress(InputError):
                text = texts.get(text_id)
                yield {"text_id": text_id, "text": text}
                yield from _new_texts(texts, [text], known)


def _lock(responses: Path) -> FileLock:
    return FileLock(responses / "live" / "ledger.lock")


def _whole_files(folder: Path, column: str) -> dict[Path, list[str]]:
    """One column of each file. A damaged file is deleted, to be written again."""
    import pyarrow as pa

    found = {}
    for path in sorted(folder.glob("[0-9]*.parquet")):
        try:
            found[path] = _read(path, column)[column]
        except (pa.ArrowInvalid, OSError) as error:
            if getattr(error, "errno", None):  # The system's complaint, not the content's.
                raise
            path.unlink()
    return found


def _total(values: list[Any]) -> Any:
    return None if None in values else sum(sorted(values))


def _read(path: Path, *columns: str) -> dict[str, list[Any]]:
    import pyarrow.parquet as pq

    return dict(pq.ParquetFile(path).read(columns=list(columns)).to_pydict())


def _write(path: Path, columns: dict[str, str], rows: list[dict[str, Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pylist(rows, pa.schema(columns))
    with replacing(path) as temporary:
        pq.write_table(table, temporary, compression="zstd")
