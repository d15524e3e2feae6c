"""The response store: one file for each reply, named by the hash of its request."""

import json
import os
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import NoneType
from typing import Any, get_args

from rubric_assets.errors import StopRunError
from rubric_assets.files import write_atomic
from rubric_assets.llm.texts import Texts

_FORMAT = 2


@dataclass(frozen=True)
class Record:
    call_id: str
    experiment: str
    stage: str
    paper: str | None
    model: str
    endpoint: str
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None
    reasoning_tokens: int | None
    estimated_input_tokens: int
    cost_usd: float | None
    counted_usd: float
    latency_s: float | None
    attempts: int
    batch: bool
    finish_reason: str | None
    schema_in: str | None
    output_limit: int | None
    raw_reply: str
    created_at: str
    cache_write_tokens: int | None = None
    price_source: str | None = None
    request_outline: str | None = None
    """See `Texts`. Format 1 kept no requests."""


_UNKNOWN: dict[str, Any] = {
    name: None for name, kind in Record.__annotations__.items() if NoneType in get_args(kind)
}


class ResponseStore:
    """A reply is written to `fresh/`, and moves to `calls/` once the ledger has it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.texts = Texts(root / "texts")

    def has(self, key: str) -> bool:
        return any(path.exists() for path in self._places(key))

    def get(self, key: str) -> Record | None:
        for path in self._places(key):
            try:
                return self._with_request(_decode(path))
            except FileNotFoundError:
                continue
        return None

    def put(self, record: Record) -> None:
        known = {name: value for name, value in vars(record).items() if value is not None}
        fields = {"format": _FORMAT, **known}
        if request := fields.pop("request_outline", None):
            # Left as text, an outline can be longer than all the rest of the file.
            packed = zlib.compress(self.texts.outline(request).encode())
            fields["packed_outline"] = b64encode(packed).decode()
        write_atomic(self._places(record.call_id)[0], json.dumps(fields, separators=(",", ":")))

    def add_request(self, key: str, body: dict[str, Any]) -> None:
        """For a reply in format 1, whose own file stays as it is. The store may be read-only."""
        with suppress(OSError):
            write_atomic(self.root / "requests" / key, self.texts.outline(json.dumps(body)))

    def request(self, record: Record) -> dict[str, Any] | None:
        """The body that was sent."""
        outline = record.request_outline
        return json.loads(self.texts.written_out(outline)) if outline else None

    def fresh_keys(self) -> list[str]:
        return _keys_under(self.root / "fresh")

    def filed_keys(self) -> list[str]:
        return _keys_under(self.root / "calls")

    def file_away(self, key: str) -> None:
        fresh, filed = self._places(key)
        filed.parent.mkdir(parents=True, exist_ok=True)
        fresh.replace(filed)

    def failure(self, key: str) -> str | None:
        """Why this request last got no reply. An offline replay fails in the same way."""
        try:
            return (self.root / "failed" / f"{key}.txt").read_text(encoding="utf-8")
        except FileNotFoundError:
            return None

    def put_failure(self, key: str, message: str) -> None:
        write_atomic(self.root / "failed" / f"{key}.txt", message)

    def _with_request(self, record: Record) -> Record:
        if record.request_outline is None:
            with suppress(OSError, ValueError):
                outline = self.root.joinpath("requests", record.call_id).read_text("ascii")
                return replace(record, request_outline=outline or None)
        return record

    def _places(self, key: str) -> tuple[Path, Path]:
        # Looked at in the order that a file moves, so that a reader cannot miss it.
        name = f"{key}.json"
        return self.root.joinpath("fresh", name), self.root.joinpath("calls", key[:2], name)


def _keys_under(folder: Path) -> list[str]:
    names = (name for _, _, names in os.walk(folder) for name in names)
    return sorted(name[:-5] for name in names if name.endswith(".json") and name[0] != ".")


def _decode(path: Path) -> Record:
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") > _FORMAT:
            raise StopRunError(f"{path}: stored by a later release; upgrade rubric-assets")
        if packed := fields.pop("packed_outline", None):
            fields["request_outline"] = zlib.decompress(b64decode(packed)).decode()
        return Record(**_UNKNOWN | fields)
    except (ValueError, TypeError, KeyError, AttributeError, zlib.error) as error:
        raise StopRunError(
            f"{path}: this stored reply is damaged. Restore it, or delete it to ask again"
        ) from error
