"""The open requests of an exchange folder, which several processes keep together.

Each request is listed under the work that asked for it. When that work runs again, it replaces its
own list and no other.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from rubric_assets.errors import StopRunError
from rubric_assets.files import replacing, write_atomic
from rubric_assets.llm.as_text import request_as_text
from rubric_assets.llm.draft import Draft
from rubric_assets.llm.parsing import storable

_FORMAT = 1
_ID_LENGTH = 32
_LINE_START = len('{"custom_id": "')


class Listing(BaseModel):
    format: int = _FORMAT
    asked: dict[str, dict[str, dict[str, list[str]]]] = {}
    """By experiment and work: each request, with its earlier askings whose replies were no use."""
    taken: dict[str, list[str]] = {}
    """For each request, the marks of the replies that went into the store."""
    written: set[str] = set()
    written_bytes: int = 0

    def requests(self) -> dict[str, list[str]]:
        lists = (asked for works in self.asked.values() for asked in works.values())
        return {key: earlier for asked in lists for key, earlier in asked.items()}


def count_open(folder: Path) -> int:
    """The requests in the folder, as the last run left them."""
    return len(_load(folder).written)


def withdraw(folder: Path, experiment: str, waiting: Collection[tuple[str, str | None]]) -> None:
    """Remove an experiment's requests, but for those of each (stage, paper) that still waits."""
    if experiment not in _load(folder).asked:
        return
    kept = {work_name(*each) for each in waiting}
    with editing(folder) as listing:
        works = listing.asked.get(experiment, {})
        listing.asked[experiment] = {name: works[name] for name in kept & works.keys()}
        write_open(folder, listing, listing.written & listing.requests().keys(), {})


def work_name(stage: str, paper: str | None) -> str:
    return f"{stage}/{paper or ''}"


@contextmanager
def editing(folder: Path) -> Iterator[Listing]:
    try:
        for name in ("requests", "replies"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            listing = _load(folder)
            yield listing
            write_atomic(folder / ".listing.json", listing.model_dump_json())
    except OSError as error:
        raise StopRunError(f"{folder}: cannot write the requests: {error}") from error


def write_open(
    folder: Path, listing: Listing, wanted: set[str], drafts: Mapping[str, Draft]
) -> None:
    """Leave the `wanted` requests in the folder. Those that it lacks are made from `drafts`."""
    batch = folder / "requests.jsonl"
    as_left = batch.exists() and batch.stat().st_size == listing.written_bytes
    kept = listing.written & wanted
    if not as_left or kept != listing.written:
        kept = _keep_lines(batch, wanted)
    new = [key for key in drafts if key in wanted and key not in kept]
    with batch.open("ab") as file:
        file.writelines(drafts[key].batch_line(key, drafts[key].body()) for key in new)
    listing.written, listing.written_bytes = kept.union(new), batch.stat().st_size

    texts = folder / "requests"
    present = {path.stem for path in texts.glob("*.txt")}
    for key in present - listing.written:
        if len(key) == _ID_LENGTH:  # Anything else is the user's.
            (texts / f"{key}.txt").unlink(missing_ok=True)
    for key in (listing.written - present).union(new) & drafts.keys():
        request, schema = drafts[key].request, drafts[key].schema
        text = request_as_text(request.messages, request.tools, schema)
        (texts / f"{key}.txt").write_text(storable(text), encoding="utf-8")


def _keep_lines(batch: Path, wanted: set[str]) -> set[str]:
    """The lines may hold whole repositories, so they are neither parsed nor held in memory."""
    kept: set[str] = set()
    with (
        replacing(batch) as temporary,
        temporary.open("wb") as new,
        suppress(FileNotFoundError),
        batch.open("rb") as old,
    ):
        for line in old:
            key = line[_LINE_START : _LINE_START + _ID_LENGTH].decode(errors="replace")
            if key in wanted and key not in kept and line.endswith(b"\n"):
                kept.add(key)
                new.write(line)
    return kept


def _load(folder: Path) -> Listing:
    path = folder / ".listing.json"
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > _FORMAT:
            raise StopRunError(f"{path}: written by a later release; upgrade rubric-assets")
        return Listing.model_validate(saved)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return Listing()  # Each run lists its requests anew.
