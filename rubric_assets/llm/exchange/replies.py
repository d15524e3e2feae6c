"""The replies that someone has put in an exchange folder."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import digest, file_signature, read_text
from rubric_assets.llm.as_text import completion_of
from rubric_assets.llm.refusals import RefusalError, refusal_in_batch
from rubric_assets.llm.replies import Completion
from rubric_assets.llm.wire import as_object

_LIMIT_MB = 2000


@dataclass(frozen=True)
class Delivery:
    """One reply, as text or as the body of a chat completion, or a server's error in its place."""

    custom_id: str
    place: str
    text: str | None = None
    body: str = ""
    refusal: RefusalError | None = None

    def raw(self, with_tools: bool = False) -> str:
        return self.body if self.text is None else completion_of(self.text, with_tools)

    @property
    def mark(self) -> str:
        return mark_of(self.body) if self.text is None else digest(self.text)


@dataclass
class Deliveries:
    replies: dict[str, list[Delivery]] = field(default_factory=dict)
    errors: dict[str, Delivery] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)


def mark_of(raw: str) -> str:
    """Tells one reply to a request from another, in its file and in the store."""
    body = Completion.parse(raw).body
    return digest(body.get("as_written", body))


def replies_signature(folder: Path) -> str:
    """Changes when a reply arrives or is corrected. It reads no file."""
    return file_signature(folder / "replies")


def read_deliveries(folder: Path) -> Deliveries:
    found = Deliveries()
    for path in sorted((folder / "replies").rglob("[!.]*[!~]")):
        if not path.is_file():
            continue
        status = path.stat()
        for each in _read(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns)):
            if isinstance(each, str):
                found.unreadable.append(each)
            elif each.refusal:
                found.errors[each.custom_id] = each
            else:
                found.replies.setdefault(each.custom_id, []).append(each)
    return found


@lru_cache(maxsize=100_000)  # Each step of a study looks at the whole folder.
def _read(path: Path, _stamp: tuple[int, ...]) -> list[Delivery | str]:
    try:
        text = read_text(path, _LIMIT_MB)
    except InputError as error:
        return [str(error)]
    if not text.strip():
        return [f"{path}: the file is empty"]
    if ".jsonl" not in path.name.lower():
        # An editor may add an ending of its own, and a browser " (1)".
        return [
            Delivery(path.name.replace(" ", ".").split(".")[0].lower(), str(path), text.strip())
        ]
    lines = enumerate(text.split("\n"), start=1)
    return [_from_line(line, f"{path}, line {number}") for number, line in lines if line.strip()]


def _from_line(line: str, place: str) -> Delivery | str:
    try:
        result = as_object(json.loads(line, strict=False))
    except (ValueError, RecursionError):
        return f"{place}: not one whole JSON object"
    custom_id = result.get("custom_id")
    if not isinstance(custom_id, str) or not (result.get("response") or result.get("error")):
        return f"{place}: a line of Batch output has custom_id and response"
    body, refusal = refusal_in_batch(result)
    return Delivery(custom_id.strip().lower(), place, body=body, refusal=refusal)
