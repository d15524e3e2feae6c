"""The ledger: the store's calls as Parquet files, one row for each call."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from rubric_assets.files import replacing
from rubric_assets.llm.store import Record, ResponseStore

COLUMNS: dict[str, tuple[str, str]] = {
    "call_id": ("VARCHAR", "Hash of the request; other tables list it in call_ids."),
    "experiment": ("VARCHAR", "The experiment that paid. Others replay the reply for nothing."),
    "stage": ("VARCHAR", "What the call was for."),
    "paper": ("VARCHAR", "The paper that the call was for."),
    "model": ("VARCHAR", "The model's name at its endpoint."),
    "endpoint": ("VARCHAR", "The address that answered, or 'local'."),
    "input_tokens": ("BIGINT", "As reported, cached ones included; NULL if unknown."),
    "output_tokens": ("BIGINT", "As reported, reasoning included; NULL if unknown."),
    "cached_tokens": ("BIGINT", "Input read from the provider's cache; NULL if unknown."),
    "reasoning_tokens": ("BIGINT", "Output spent on reasoning; NULL if unknown."),
    "estimated_input_tokens": ("BIGINT", "Our count. Far above input_tokens: the prompt was cut."),
    "cost_usd": ("DOUBLE", "At the spec's price then; NULL without a price or without usage."),
    "counted_usd": ("DOUBLE", "Counted against the budget: the cost, or else an estimate of it."),
    "latency_s": ("DOUBLE", "Seconds that the answering attempt took; NULL in a batch."),
    "attempts": ("BIGINT", "Times the request was sent until a reply came."),
    "batch": ("BOOLEAN", "Sent through the Batch API."),
    "finish_reason": ("VARCHAR", "Why the reply ended; 'length' means that it was cut off."),
    "schema_in": ("VARCHAR", "Where the JSON schema went: response_format, prompt or both."),
    "output_limit": ("BIGINT", "The limit on output tokens that was sent, if any."),
    "raw_reply": ("VARCHAR", "The response's body, as it came."),
    "created_at": ("TIMESTAMP", "When the reply came, in UTC."),
}
_ARROW_TYPES = {
    "VARCHAR": "string",
    "BIGINT": "int64",
    "DOUBLE": "float64",
    "BOOLEAN": "bool",
    "TIMESTAMP": "timestamp[us]",
}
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


def ledger_files(responses: Path) -> list[Path]:
    """Add the calls stored since last time. A file, once listed, never changes."""
    store, folder = ResponseStore(responses), responses / "ledger"
    if not responses.is_dir():
        return []
    with FileLock(responses / "live" / "ledger.lock"):
        files = sorted(folder.glob("[0-9]*.parquet"))
        keys = store.fresh_keys()
        if keys and files:
            # A kill may have come between writing the last file and moving its calls.
            entered = set(_read(files[-1], "call_id")["call_id"])
            for key in entered.intersection(keys):
                store.file_away(key)
            keys = [key for key in keys if key not in entered]
        for start in range(0, len(keys), _ROWS_PER_FILE):
            part = keys[start : start + _ROWS_PER_FILE]
            files.append(folder / f"{int(files[-1].stem) + 1 if files else 0:08d}.parquet")
            _write(files[-1], [record for key in part if (record := store.get(key))])
            for key in part:
                store.file_away(key)
    return files


def counted_by_experiment(responses: Path) -> dict[str, float]:
    totals: dict[str, float] = {}
    for path in ledger_files(responses):
        columns = _read(path, "experiment", "counted_usd")
        for experiment, usd in zip(columns["experiment"], columns["counted_usd"], strict=True):
            totals[experiment] = totals.get(experiment, 0.0) + usd
    return totals


def _total(values: list[Any]) -> Any:
    return None if None in values else sum(sorted(values))


def _read(path: Path, *columns: str) -> dict[str, list[Any]]:
    import pyarrow.parquet as pq

    return dict(pq.ParquetFile(path).read(columns=list(columns)).to_pydict())


def _write(path: Path, records: list[Record]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema({name: _ARROW_TYPES[kind] for name, (kind, _) in COLUMNS.items()})
    rows = [vars(r) | {"created_at": datetime.fromisoformat(r.created_at)} for r in records]
    with replacing(path) as temporary:
        pq.write_table(pa.Table.from_pylist(rows, schema), temporary, compression="zstd")
