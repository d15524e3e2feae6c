"""One file of a repository as text."""

import re
from dataclasses import dataclass
from typing import IO

from rubric_assets.corpus import lfs, limits
from rubric_assets.corpus.notebooks import LEFT_OUT, as_displayed, notebook_text, wrapped
from rubric_assets.corpus.secrets import masked
from rubric_assets.corpus.trees import File
from rubric_assets.files import MEGABYTE, decode

_LOG_SUFFIXES = (".log", ".out", ".err")
_WRAPPED_SUFFIXES = (".json", ".jsonl", ".ndjson", ".txt", *_LOG_SUFFIXES)
_SNIFFED_BYTES = 8192
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True)
class Content:
    text: str | None
    omission: str | None = None
    """Why the file, or a part of it, is not evidence."""


def is_binary(data: bytes) -> bool:
    """A stray NUL proves nothing: logs and text taken from PDFs have them."""
    start = decode(data[:_SNIFFED_BYTES])
    return "\0" in start and len(_CONTROL.findall(start)) > len(start) / 25


def read_content(file: File) -> Content:
    with file.open() as stream:
        start = stream.read(_SNIFFED_BYTES)
        if lfs.pointer(start):
            return Content(None, "Git LFS pointer")
        if is_binary(start):
            return Content(None, "binary data")
        is_notebook = file.path.lower().endswith(".ipynb")
        content = (_notebook if is_notebook else _text)(file, start, stream)
    if content.text is None:
        return content
    return without_secrets(file.path, content.text, content.omission)


def without_secrets(path: str, text: str, omission: str | None = None) -> Content:
    safe = masked(path, text)
    omissions = [omission, "secrets in it are masked" if safe != text else None]
    return Content(in_lines(path, safe), "; ".join(filter(None, omissions)) or None)


def in_lines(path: str, text: str) -> str:
    """Evidence is chosen and cited by line, so data that a program wrote on one is wrapped."""
    return wrapped(text) if path.lower().endswith(_WRAPPED_SUFFIXES) else text


def _notebook(file: File, start: bytes, stream: IO[bytes]) -> Content:
    if file.size > limits.NOTEBOOK_MB * MEGABYTE:
        return Content(None, f"notebook larger than {limits.NOTEBOOK_MB} MB")
    source = decode(start + stream.read())
    # Models often write a notebook that is not valid JSON; its code is still evidence.
    text = notebook_text(source) or source
    half = limits.FILE_TEXT_MB * MEGABYTE // 2
    if len(text) > 2 * half:
        return _ends(text[:half], text[-half:])
    return Content(text, "the middle of long outputs is left out" if LEFT_OUT in text else None)


def _text(file: File, start: bytes, stream: IO[bytes]) -> Content:
    half = limits.FILE_TEXT_MB * MEGABYTE // 2
    if file.size <= 2 * half:
        return Content(_decoded(file, start + stream.read()))
    head = start + stream.read(half - len(start))
    stream.seek((file.size - half) // 2 * 2)
    tail = stream.read(half + 1)
    # Joined at a line end and decoded as one, so that no character is cut in two.
    head, tail = head.rpartition(b"\n")[0] or head, tail[max(tail.find(b"\n"), 0) :]
    first = _decoded(file, head)
    return _ends(first, _decoded(file, head + tail)[len(first) :].removeprefix("\n"))


def _decoded(file: File, data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    if data and file.path.lower().endswith(_LOG_SUFFIXES):
        # `decode` would make a line of each state of a progress bar.
        log = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        return as_displayed(log.unicode_markup or "").replace("\0", "")
    return decode(data).replace("\0", "")


def _ends(head: str, tail: str) -> Content:
    omission = f"the middle is left out: longer than {limits.FILE_TEXT_MB} MB"
    return Content(f"{head}\n[… {omission} …]\n{tail}", omission)
