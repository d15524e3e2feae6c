"""A file cut into passages along its syntax."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from rubric_assets.judging.evidence.kinds import Kind, kind_of, regions
from rubric_assets.judging.evidence.syntax import defined_name, find_breaks, indentation

PASSAGE_CHARS = 1000
_SMALL_CHARS = PASSAGE_CHARS // 4

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    path: str
    start_line: int
    end_line: int
    text: str
    """Exactly those lines of the file, without the last line end."""
    kind: Kind = "code"
    scope: tuple[str, ...] = ()
    """The classes and functions that its first line lies in."""

    @property
    def content(self) -> tuple[str, tuple[str, ...], str]:
        """What the judge sees of it. Lines that only moved are the same evidence."""
        return self.path, self.scope, self.text

    def moved(self, lines: int) -> "Passage":
        return replace(self, start_line=self.start_line + lines, end_line=self.end_line + lines)


def whole_file(path: str, text: str) -> Passage:
    text = text.removesuffix("\n")
    return Passage(path, 1, text.count("\n") + 1, text, kind_of(path))


def cut(path: str, text: str) -> list[Passage]:
    return _Cutter(path, text).passages()


class _Cutter:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._kind = kind_of(path)
        self._lines = text.split("\n")
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]
        is_output = self._kind == "output"
        self._breaks = {} if is_output else find_breaks(path, self._lines, self._kind)
        self._names = {
            number: name
            for number in (self._breaks if self._kind == "code" else ())
            for name in [self._opened_name(number)]
            if name
        }

    def passages(self) -> list[Passage]:
        starts = regions(self._path, self._lines)
        ends = [*(start for start, _ in starts[1:]), len(self._lines)]
        scopes = self._scopes()
        return [
            Passage(
                self._path,
                start + 1,
                end,
                "\n".join(self._lines[start:end]),
                kind,
                scopes.get(start, ()),
            )
            for (first, kind), last in zip(starts, ends, strict=True)
            for start, end in filter(None, map(self._trimmed, self._split((first, last))))
        ]

    def _split(self, span: Span) -> Iterator[Span]:
        start, end = span
        if self._size(span) <= PASSAGE_CHARS or end - start == 1:
            yield span
            return
        inside = range(start + 1, end)
        depths = {line: self._breaks[line] for line in inside if line in self._breaks}
        outermost = min(depths.values(), default=None)
        cuts = [line for line, depth in depths.items() if depth == outermost] or inside
        pieces = pairwise([start, *cuts, end])
        yield from self._pack(part for piece in pieces for part in self._split(piece))

    def _pack(self, pieces: Iterator[Span]) -> Iterator[Span]:
        """Join neighbours, but start afresh at a definition, so that an edit moves few cuts."""
        current = next(pieces)
        for piece in pieces:
            joined = (current[0], piece[1])
            starts_afresh = piece[0] in self._names and self._size(current) > _SMALL_CHARS
            if starts_afresh or self._size(joined) > PASSAGE_CHARS:
                yield current
                current = piece
            else:
                current = joined
        yield current

    def _opened_name(self, start: int) -> str | None:
        """The definition that starts here, past its comments and decorators."""
        for line in self._lines[start : start + 12]:
            if not line.lstrip().startswith(("#", "//", "/*", "*", "%", "@")):
                return defined_name(line)
        return None

    def _scopes(self) -> dict[int, tuple[str, ...]]:
        scopes = {}
        opened: list[tuple[int, str]] = []
        for number in sorted(self._breaks):
            indent = indentation(self._lines[number])
            opened = [entry for entry in opened if entry[0] < indent]
            scopes[number] = tuple(name for _, name in opened)
            if number in self._names:
                opened.append((indent, self._names[number]))
        return scopes

    def _trimmed(self, span: Span) -> Span | None:
        start, end = span
        while start < end and not self._lines[start].strip():
            start += 1
        while start < end and not self._lines[end - 1].strip():
            end -= 1
        return (start, end) if start < end else None

    def _size(self, span: Span) -> int:
        return self._offsets[span[1]] - self._offsets[span[0]]
