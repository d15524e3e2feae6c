"""Git LFS pointers: the small text files that stand in for content in a plain clone."""

import re
from dataclasses import dataclass

ADVICE = (
    "this is a Git LFS pointer, not the file itself. Run `git lfs pull` in its repository; for "
    "PaperBench, `rubrics download paperbench`"
)
_POINTER = re.compile(
    rb"(?:\xef\xbb\xbf)?version https://git-lfs\.github\.com/spec/v1\s+"
    rb"oid sha256:(\w+)\s+size (\d+)"
)


@dataclass(frozen=True)
class Pointer:
    sha256: str
    size: int


def pointer(data: bytes) -> Pointer | None:
    match = _POINTER.match(data)
    return Pointer(match[1].decode(), int(match[2])) if match else None
