"""Requests with their long texts stored once.

A request's *outline* is its JSON, in which a line break and a hash stand for each longer piece.
JSON has no line breaks of its own, so a request that is written out whole is an outline too.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic

_ID_LENGTH = 16
_REFERENCE = re.compile(rf"\n([0-9a-f]{{{_ID_LENGTH}}})")
# Any cut is correct. These fall where requests part: at messages, and at the labels of passages.
_MESSAGE_EDGES = ('{"role": ', '"}], ')
_LABEL = re.compile(r"(\\n(?:(?:<<< \w+|>>> \w+)(?:\\n)*)+|\\n(?=\[\.\.\.|# [A-Z]))")
_PARAGRAPH = "\\n\\n"
_SHORTEST_PIECE = 100
_USUAL_PIECE = 2000
_LONG_MESSAGE = 32_000


class Texts:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stored: set[str] = set()
        self._outline_of_message = lru_cache(maxsize=64)(self._outline_message)

    def outline(self, request: str) -> str:
        """Store the request's longer pieces, and return what is left."""
        if "\n" in request:
            return request
        for edge in _MESSAGE_EDGES:  # Far faster than a pattern, on every call's whole text.
            request = request.replace(edge, f"\n{edge}\n")
        parts = request.split("\n")
        return "".join(
            part if len(part) < _SHORTEST_PIECE else self._outline_of_message(part)
            for part in parts
        )

    def written_out(self, outline: str) -> str:
        return _REFERENCE.sub(lambda found: self.written_out(self.get(found[1])), outline)

    def get(self, text_id: str) -> str:
        path = self._path(text_id)
        text = path.read_bytes().decode(errors="replace") if path.exists() else ""
        if _id(text) != text_id:
            raise InputError(
                f"{path}: this part of a request is missing or damaged. Restore it, "
                "or it returns when a new request holds the same text. Replies are not affected"
            )
        return text

    def _outline_message(self, message: str) -> str:
        pieces = (piece for part in _LABEL.split(message) for piece in _pieces(part))
        outline = "".join(p if len(p) < _SHORTEST_PIECE else self._put(p) for p in pieces)
        # A whole repository, sent with call after call, costs each of them one reference.
        return self._put(outline) if len(message) > _LONG_MESSAGE else outline

    def _put(self, text: str) -> str:
        text_id = _id(text)
        if text_id not in self._stored:
            path, content = self._path(text_id), text.encode()
            if not path.exists() or path.stat().st_size != len(content):
                write_atomic(path, content)
            self._stored.add(text_id)
        return f"\n{text_id}"

    def _path(self, text_id: str) -> Path:
        return self._folder.joinpath(text_id[0], text_id)


def references(outline: str) -> list[str]:
    return _REFERENCE.findall(outline)


def _id(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_ID_LENGTH]


def _pieces(text: str) -> Iterator[str]:
    """A paragraph's own content says whether a piece ends with it, so an edit changes one piece."""
    *paragraphs, last = text.split(_PARAGRAPH)
    piece = ""
    for paragraph in paragraphs:
        piece += paragraph + _PARAGRAPH
        if zlib.crc32(paragraph.encode()) % _USUAL_PIECE < len(paragraph):
            yield piece
            piece = ""
    yield piece + last
