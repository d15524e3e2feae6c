"""The repository as the judge reads it: a map, then its own code whole and its results.

Where these fit, the view is the same for every rubric. Otherwise it holds the files that
matter most to the whole rubric, and each batch of criteria adds its own.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.entries import indexed_files
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.reading.excerpts import (
    Excerpt,
    Source,
    abridged,
    beside_its_like,
    in_parts,
)
from rubric_assets.judging.reading.file_map import file_map, outline
from rubric_assets.judging.reading.relevance import Relevance
from rubric_assets.judging.reading.sizes import tokens

_MAP_SHARE = 0.07
_OUTLINE_SHARE = 0.04
_README_SHARE = 0.05
_CODE_SHARE = 0.9
_RESULTS_SHARE = 0.35
_RESULT_CHARS = (60_000, 20_000, 6000, 2000)
"""Of each log, table or file of data: the first of these with which all of them fit."""
_LONGEST_CONFIG = 20_000
_PERIPHERAL_CHARS = 30_000
_SIZE_AVERSION = 0.3
_FILES_FOR_A_CRITERION = 8
_ALIKE = 0.5
_MOST_COMPARED_LINES = 3000
_LEGEND = (
    "folder/: files. (+N): the file has N lines, and not all of them stand below. "
    "[reason]: the file is there, but cannot be read"
)
_OUTLINES = "functions and classes of files that do not stand below, each with its line"


class View:
    def __init__(
        self, repository: Repository, queries: Sequence[Query], room: int, reserve: int = 0
    ) -> None:
        """It takes `room` tokens at most, less `reserve` if batches need files of their own."""
        self.repository = repository
        self.sources = {path: Source(path, text) for path, text in repository.files.items()}
        self._part_chars = room // 2
        listed = tokens(file_map(repository, (), int(room * _MAP_SHARE)) + _LEGEND) + 50
        self._candidates, shelf = self._whatever_is_asked(room - listed)
        outlines = ""
        if shelf is None:
            free = room - reserve - listed - int(room * _OUTLINE_SHARE)
            shelf = _Shelf(free)
            ranked = self._ranked(queries)
            first = _first_on_the_shelf(ranked, free)
            shelf.fill(sorted(ranked, key=lambda excerpt: excerpt not in first))
            left = [excerpt for excerpt in ranked if excerpt not in shelf.taken]
            outlines = _outlines(left, int(room * _OUTLINE_SHARE))
        self._shelf = shelf
        self.excerpts = shelf.excerpts
        lines: dict[str, set[int]] = defaultdict(set)
        for excerpt in self.excerpts:
            lines[excerpt.path] |= excerpt.seen
        whole = {path for path, seen in lines.items() if len(seen) == len(self.sources[path].lines)}
        self.unseen = [p for p, text in repository.files.items() if p not in whole and text.strip()]
        self._map_room, self._outlines = int(room * _MAP_SHARE), outlines
        files = [excerpt.block for excerpt in self.excerpts]
        self.text = "\n\n".join([self._map(whole), "# Files", *files])

    @cached_property
    def map_alone(self) -> str:
        return self._map(())

    def _map(self, whole: Collection[str]) -> str:
        blocks = [fenced(_LEGEND, file_map(self.repository, whole, self._map_room))]
        blocks += [fenced(_OUTLINES, self._outlines)] if self._outlines else []
        return "\n\n".join(["# Map of the submission", *blocks])

    def beside(self, queries: Sequence[Query], room: int) -> list[Excerpt]:
        """The files that these criteria need and the view lacks."""
        if len(self._shelf.taken) == len(self._candidates):
            return []
        # With room for all that is left, nothing has to be ranked out.
        deepest = max(_FILES_FOR_A_CRITERION, len(self._shelf.taken) // len(queries) * 2)
        shelf = _Shelf(room, self._shelf)
        shelf.fill(e for e in self._ranked(queries, deepest) if e not in self._shelf.taken)
        return shelf.excerpts

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self._candidates)

    def _ranked(self, queries: Sequence[Query], deepest: float = np.inf) -> list[Excerpt]:
        worth = self._relevance.worth(queries, deepest) if queries else 1.0
        value = worth / np.array([e.tokens + 500.0 for e in self._candidates]) ** _SIZE_AVERSION
        return [self._candidates[n] for n in np.argsort(-value, kind="stable") if value[n] > 0]

    def _whatever_is_asked(self, room: int) -> "tuple[list[Excerpt], _Shelf | None]":
        """All that could be shown, and a shelf with its own code and results, if these fit."""
        readable = [self.sources[p] for p, t in indexed_files(self.repository).items() if t.strip()]
        own = [source for source in readable if not is_peripheral(source.path)]
        bulk = [source for source in own if _is_bulk(source)]
        code = [e for s in own if not _is_bulk(s) for e in in_parts(s, self._part_chars)]
        others = [
            abridged(s, _RESULT_CHARS[-1] if _is_bulk(s) else _PERIPHERAL_CHARS)
            for s in readable
            if is_peripheral(s.path)
        ]
        left = room - sum(excerpt.tokens for excerpt in code)
        for chars in _RESULT_CHARS if left >= 0 else ():
            most = left if chars == _RESULT_CHARS[-1] else min(left, int(room * _RESULTS_SHARE))
            results = _all_within((abridged(source, chars) for source in bulk), most)
            if results is not None:
                return [*code, *results, *others], _Shelf.holding([*code, *results])
        chars = min(_RESULT_CHARS[-2], self._part_chars)
        return [*code, *(abridged(source, chars) for source in bulk), *others], None


def view_of(repository: Repository, queries: Sequence[Query], room: int) -> View:
    """For a single request, which adds no files of its own."""
    return View(repository, queries, room)


class _Shelf:
    """Excerpts up to a number of tokens. Code that repeats a file on it costs only what differs."""

    def __init__(self, room: int, after: "_Shelf | None" = None) -> None:
        self.taken: dict[Excerpt, Excerpt] = {}
        self._room = room
        self._holders: dict[str, Excerpt] = dict(after._holders) if after else {}

    @classmethod
    def holding(cls, excerpts: Iterable[Excerpt]) -> "_Shelf":
        shelf = cls(0)
        shelf.taken = {excerpt: excerpt for excerpt in excerpts}
        return shelf

    @property
    def excerpts(self) -> list[Excerpt]:
        """In the repository's order, results last."""
        return sorted(
            self.taken.values(), key=lambda e: (kind_of(e.path) == "output", e.path, e.numbers[0])
        )

    def fill(self, excerpts: Iterable[Excerpt]) -> None:
        for excerpt in excerpts:
            lines = self._telling_lines(excerpt)
            shown = self._shortest(excerpt, lines)
            if shown.tokens <= self._room:
                self._room -= shown.tokens
                self.taken[excerpt] = shown
                if shown is excerpt:
                    self._holders |= dict.fromkeys(lines - self._holders.keys(), excerpt)

    def _telling_lines(self, excerpt: Excerpt) -> set[str]:
        lines = excerpt.source.lines
        is_source = kind_of(excerpt.path) in ("code", "config")
        if not is_source or len(lines) > _MOST_COMPARED_LINES or excerpt.tokens > 20 * self._room:
            return set()
        return {lines[number] for number in excerpt.numbers if len(lines[number].strip()) > 10}

    def _shortest(self, excerpt: Excerpt, lines: set[str]) -> Excerpt:
        shared = Counter(self._holders[line] for line in sorted(lines) if line in self._holders)
        for like, count in shared.most_common(1):
            if count >= _ALIKE * len(lines) and like.path != excerpt.path:
                shorter = beside_its_like(excerpt, like)
                return shorter if shorter.tokens < (1 - _ALIKE / 2) * excerpt.tokens else excerpt
        return excerpt


def _first_on_the_shelf(excerpts: Sequence[Excerpt], room: int) -> set[Excerpt]:
    """A short README, the key to the files' names; and all own code, if it leaves some room."""
    own = [e for e in excerpts if not is_peripheral(e.path) and not _is_bulk(e.source)]
    code = [e for e in own if kind_of(e.path) in ("code", "config")]
    readmes = [e for e in own if e.path.lower().startswith("readme")]
    return {
        *(_all_within(readmes, int(room * _README_SHARE)) or ()),
        *(_all_within(code, int(room * _CODE_SHARE)) or ()),
    }


def _is_bulk(source: Source) -> bool:
    kind = kind_of(source.path)
    return kind == "output" or (kind == "config" and len(source.text) > _LONGEST_CONFIG)


def _all_within(excerpts: Iterable[Excerpt], room: int) -> list[Excerpt] | None:
    kept = []
    for excerpt in excerpts:
        room -= excerpt.tokens
        if room < 0:
            return None
        kept.append(excerpt)
    return kept


def _outlines(excerpts: Sequence[Excerpt], room: int) -> str:
    rows = []
    for source in dict.fromkeys(e.source for e in excerpts if kind_of(e.path) == "code"):
        row = outline(source)
        room -= tokens(row)
        if room < 0:
            break
        rows.append(row)
    return "\n".join(sorted(filter(None, rows)))
