"""One file of a repository as text."""

import re
from dataclasses import dataclass
from typing import IO

from rubric_assets.corpus import lfs, limits
from rubric_assets.corpus.notebooks import as_displayed, notebook_text
from rubric_assets.corpus.trees import File
from rubric_assets.files import MEGABYTE, decode

_LOG_SUFFIXES = (".log", ".out", ".err")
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
        if file.path.lower().endswith(".ipynb"):
            return _notebook(file, start, stream)
        return _text(file, start, stream)


def _notebook(file: File, start: bytes, stream: IO[bytes]) -> Content:
    if file.size > limits.NOTEBOOK_MB * MEGABYTE:
        return Content(None, f"notebook larger than {limits.NOTEBOOK_MB} MB")
    source = decode(start + stream.read())
    # Models often write a notebook that is not valid JSON; its code is still evidence.
    text = notebook_text(source) or source
    half = limits.FILE_TEXT_MB * MEGABYTE // 2
    return _ends(text[:half], text[-half:]) if len(text) > 2 * half else Content(text)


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
