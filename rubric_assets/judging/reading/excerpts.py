"""A file as the judge sees it: whole, or with a note in place of each run of lines left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, groupby, takewhile

from rubric_assets.judging.evidence.kinds import kind_of, regions
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.reading.sizes import tokens

_SHORTEST_REPEAT = 6
_CELL_OUTPUT_CHARS = 1500
_LONGEST_LINE = {"code": 2000, "config": 20_000, "output": 20_000, "prose": 100_000}


@dataclass(frozen=True)
class Source:
    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")


@dataclass(frozen=True, eq=False)
class Excerpt:
    source: Source
    numbers: Sequence[int]
    """The lines that it holds, from 0, in order."""
    longest_line: int
    repeats: Mapping[int, tuple[int, str]] | None = None
    """By first line, the runs that stand in another file: their length, and where."""

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def seen(self) -> frozenset[int]:
        """The lines that are there in full."""
        lines = self.source.lines
        return frozenset(n for n in self.numbers if len(lines[n]) <= self.longest_line)

    @property
    def is_whole(self) -> bool:
        return len(self.seen) == len(self.source.lines)

    @cached_property
    def block(self) -> str:
        return fenced(f"{self.path} ({kind_of(self.path)})", "\n".join(self._rows()))

    @cached_property
    def tokens(self) -> int:
        return tokens(self.block)

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The first and the last line of each run, from 1."""
        by_offset = groupby(enumerate(self.numbers), lambda pair: pair[1] - pair[0])
        runs = ([number for _, number in run] for _, run in by_offset)
        return [(run[0] + 1, run[-1] + 1) for run in runs]

    @cached_property
    def passages(self) -> list[Passage]:
        lines, kind = self.source.lines, kind_of(self.path)
        return [
            Passage(self.path, first, last, "\n".join(lines[first - 1 : last]), kind)
            for first, last in self.spans
        ]

    def _rows(self) -> Iterator[str]:
        lines, repeats, at = self.source.lines, self.repeats or {}, 0
        for number in (*self.numbers, len(lines)):
            if number > at:
                yield f"[... lines {at + 1}-{number} ...]"
            if number < at or number == len(lines):
                continue
            length, place = repeats.get(number, (1, ""))
            at = number + length
            if place:
                yield f"[... lines {number + 1}-{at} are the same as {place} ...]"
            else:
                yield _shortened(lines[number], self.longest_line)


def in_parts(source: Source, chars: int) -> list[Excerpt]:
    """All of it, in parts of about `chars`, but for the middle of a notebook's long outputs."""
    lines = source.lines
    starts = regions(source.path, lines)
    ends = [*(start for start, _ in starts[1:]), len(lines)]
    is_notebook = len(starts) > 1
    numbers = [
        number
        for (start, kind), end in zip(starts, ends, strict=True)
        for number in (
            _ends(lines, range(start, end), _CELL_OUTPUT_CHARS)
            if is_notebook and kind == "output"
            else range(start, end)
        )
    ]
    longest = min(_LONGEST_LINE[kind_of(source.path)], chars)
    offsets = accumulate(min(len(lines[number]), longest) + 1 for number in numbers)
    parts = groupby(zip(numbers, offsets, strict=True), lambda pair: pair[1] // (chars + 2))
    return [Excerpt(source, [number for number, _ in part], longest) for _, part in parts]


def abridged(source: Source, chars: int, numbers: Sequence[int] | None = None) -> Excerpt:
    """The start and the end, where logs keep their settings and their results."""
    numbers = range(len(source.lines)) if numbers is None else numbers
    return Excerpt(source, _ends(source.lines, numbers, chars), chars)


def beside_its_like(excerpt: Excerpt, like: Excerpt) -> Excerpt:
    """Without the runs of lines that `like` shows. Every line that differs stays."""
    # Numbers stand for lines that are not shown, and equal nothing on the other side.
    ours = [line if n in excerpt.seen else -1 for n, line in enumerate(excerpt.source.lines)]
    theirs = [line if n in like.seen else -2 for n, line in enumerate(like.source.lines)]
    repeats = {
        start: (length, f"lines {other + 1}-{other + length} of {like.path}")
        for start, other, length in SequenceMatcher(None, ours, theirs).get_matching_blocks()
        if length >= _SHORTEST_REPEAT
    }
    return replace(excerpt, repeats=repeats)


def _ends(lines: Sequence[str], numbers: Sequence[int], chars: int) -> list[int]:
    def within(order: Iterable[int], room: int) -> int:
        sizes = accumulate(len(lines[number]) + 1 for number in order)
        return sum(1 for _ in takewhile(lambda size: size <= room, sizes))

    if within(numbers, chars + 1) == len(numbers):
        return list(numbers)
    head, tail = within(numbers, chars // 2) or 1, within(reversed(numbers), chars // 2)
    return sorted({*numbers[:head], *numbers[len(numbers) - tail :]})


def _shortened(line: str, longest: int) -> str:
    if len(line) <= longest:
        return line
    half = longest // 2
    return f"{line[:half]}[... {len(line) - 2 * half:,} characters ...]{line[-half:]}"
