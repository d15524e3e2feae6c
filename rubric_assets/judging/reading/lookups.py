"""Answers to what the judge asks to see. They come from the text already read, never from disk."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.reading.excerpts import Excerpt, Source, abridged, in_parts
from rubric_assets.judging.reading.paper_view import PaperView
from rubric_assets.judging.reading.sizes import tokens
from rubric_assets.judging.reading.view import View

MOST_ASKED = 6
"""Files, and searches, for one criterion in one round."""
_RANGE = re.compile(r"(.*?)(?::|#|\s+lines?\s+)L?(\d{1,9})(?:\s*[-–:]\s*L?(\d{1,9}))?")
_AROUND_A_LINE = 40
_RESULT_CHARS = 12_000
_HITS = 40
_HITS_IN_A_FILE = 5
_AROUND_A_HIT = 100
_LISTED = 200

Seen = Mapping[str, frozenset[int]]


@dataclass(frozen=True)
class Found:
    block: str
    is_new: bool = field(default=True, compare=False)
    """Whether it could change a verdict, as a search that finds nothing cannot."""
    excerpt: Excerpt | None = field(default=None, compare=False)

    @property
    def tokens(self) -> int:
        return tokens(self.block)


def lines_seen(excerpts: Iterable[Excerpt]) -> Seen:
    seen: dict[str, frozenset[int]] = defaultdict(frozenset)
    for excerpt in excerpts:
        seen[excerpt.path] |= excerpt.seen
    return seen


class Lookups:
    def __init__(self, view: View, paper: PaperView | None, room: int) -> None:
        """`room` is what one request has for look-ups."""
        self._sources = view.sources
        self._paper = paper
        self._room = room
        self._in_view = lines_seen(view.excerpts)

    def is_in_view(self, found: Found) -> bool:
        excerpt = found.excerpt
        return excerpt is not None and self._in_view[excerpt.path].issuperset(excerpt.numbers)

    def read(self, asked: str, seen: Seen) -> Found | None:
        """A file, its lines, a folder's list or a part of the paper; None for no lines at all."""
        name = asked.strip(" `\"'").replace("\\", "/")
        ranged = None if name in self._sources else _RANGE.fullmatch(name)
        if source := self._source(ranged[1] if ranged else name):
            excerpt = self._lines(source, ranged)
            is_new = not seen[source.path].issuperset(excerpt.numbers)
            return Found(excerpt.block, is_new, excerpt) if excerpt.numbers else None
        if self._paper and (named := self._paper.named(name)):
            parts = self._paper.parts((), self._room // 2, named)
            return Found("\n\n".join(self._paper.blocks(parts)), bool(parts))
        folder = name.removeprefix("./").rstrip("/*") + "/"
        inside = [path for path in self._sources if path.startswith(folder)]
        listing = "\n".join(inside[:_LISTED]) or "There is no such file, or it cannot be read."
        return Found(fenced(name[:_LISTED], listing), bool(inside))

    def search(self, asked: str, seen: Seen) -> Found:
        """Plain text, not a pattern. Lines that the judge has not seen come first."""
        pattern = re.compile(re.escape(asked.strip()[:_LISTED]), re.IGNORECASE)
        holders = [source for source in self._sources.values() if pattern.search(source.text)]
        holders.sort(key=lambda s: (is_peripheral(s.path), kind_of(s.path) != "code", len(s.path)))
        by_file = [
            list(islice(_hits(s, pattern, seen[s.path]), _HITS_IN_A_FILE))
            for s in holders[:_LISTED]
        ]
        hits = [hit for hit in chain.from_iterable(zip_longest(*by_file)) if hit][:_HITS]
        label = f"search for {asked[:_LISTED]}: in {len(holders)} files; lines not shown before"
        rows = [f"{path}:{number}: {text}" for path, number, text in sorted(hits)]
        return Found(fenced(label, "\n".join(rows) or "None."), bool(hits))

    def _source(self, name: str) -> Source | None:
        name = name.strip().removeprefix("./")
        if name in self._sources:
            return self._sources[name]
        ending = f"/{name.lstrip('/').lower()}"
        meant = [path for path in self._sources if f"/{path.lower()}".endswith(ending)]
        return self._sources[meant[0]] if len(meant) == 1 else None

    def _lines(self, source: Source, ranged: re.Match[str] | None) -> Excerpt:
        numbers: Sequence[int] = range(len(source.lines))
        chars = 2 * self._room
        if ranged:
            first, margin = int(ranged[2]), 0 if ranged[3] else _AROUND_A_LINE
            numbers = numbers[max(first - 1 - margin, 0) : int(ranged[3] or first) + margin]
        elif kind_of(source.path) == "output":
            chars = min(chars, max(_RESULT_CHARS, 4 * self._shown_chars(source)))
        elif source.path.lower().endswith(".ipynb"):
            numbers = [n for part in in_parts(source, chars) for n in part.numbers]
        excerpt = abridged(source, chars, numbers)
        return excerpt if excerpt.tokens <= self._room else abridged(source, chars // 3, numbers)

    def _shown_chars(self, source: Source) -> int:
        return sum(len(source.lines[number]) for number in self._in_view[source.path])


def _hits(
    source: Source, pattern: re.Pattern[str], seen: frozenset[int]
) -> Iterator[tuple[str, int, str]]:
    for number, line in enumerate(source.lines):
        if number not in seen and (match := pattern.search(line)):
            around = line[max(match.start() - _AROUND_A_HIT, 0) : match.end() + _AROUND_A_HIT]
            yield source.path, number + 1, around.strip()
