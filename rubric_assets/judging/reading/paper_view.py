"""The parts of a paper that criteria bear on, whole: a table comes with its rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, takewhile, zip_longest

import numpy as np

from rubric_assets.corpus.paper import Paper
from rubric_assets.judging.evidence.bm25 import WordIndex
from rubric_assets.judging.evidence.paper_parts import PaperPart, labels, references
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.words import WORDS
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.reading.sizes import tokens

_BY_WORDS = 2
_LONGEST_PARAGRAPH = 12_000
_OPENS = re.compile(r"\\begin\{(?:tabular|table|algorithm)")
_CLOSES = re.compile(r"\\end\{(?:tabular|table|algorithm)")
_TABLE_CAPTION = re.compile(r"^\W*tab(?:le|\.)\s*\d+\s*[.:|*]", re.IGNORECASE | re.MULTILINE)
_ALGORITHM = re.compile(r"^\W*algorithm\s*\d+", re.IGNORECASE | re.MULTILINE)
_ROWS = re.compile(r"\\begin\{tabular|<table|^\s*\|.*\|\s*$|\t.*\t", re.MULTILINE)
_STEP = re.compile(
    r"\W*(?:\d+\s*[:.)]|(?:input|output|require|ensure|initiali[sz]|for|while|repeat|until|if|else"
    r"|end|return)\w*\b)|```|\s*(?:\\\[|\$\$|[-*] )|\s{2}",
    re.IGNORECASE,
)


class PaperView:
    def __init__(self, paper: Paper, notes_room: int) -> None:
        """Addenda that fit `notes_room` go with every request; longer ones are searched."""
        sections = [(section.heading, section.text) for section in paper.sections]
        self.notes = [fenced("title of the paper", paper.title)]
        addenda = {"Addendum for the judge": paper.judge_addendum, "Addendum": paper.addendum}
        for heading, text in addenda.items():
            if tokens(text) > notes_room:
                sections.append((heading, text))
            elif text.strip():
                self.notes.append(fenced(heading, text.strip()))
                notes_room -= tokens(text)
        self._parts = [PaperPart(h, part) for h, text in sections for part in _whole_parts(text)]
        self._sizes = [tokens(part.heading + part.text) + 15 for part in self._parts]
        self._words = WordIndex([WORDS.term_counts(f"{p.heading} {p.text}") for p in self._parts])
        self._labelled: dict[str, list[int]] = defaultdict(list)
        for number, part in enumerate(self._parts):
            for label in labels(part):
                self._labelled[label] += self._with_rows(number) if "tab" in label else [number]

    @property
    def tokens(self) -> int:
        return sum(self._sizes)

    def named(self, text: str) -> list[int]:
        """The parts that the text refers to, such as by "Table 2"."""
        return [number for label in references(text) for number in self._labelled.get(label, ())]

    def parts(self, queries: Sequence[Query], room: int, first: Iterable[int] = ()) -> list[int]:
        """The criteria take turns to add their next best part."""
        chosen: set[int] = set()
        in_turn = chain.from_iterable(zip_longest(*map(self._ranked, queries)))
        for number in chain(first, in_turn):
            if number is not None and number not in chosen and self._sizes[number] <= room:
                chosen.add(number)
                room -= self._sizes[number]
        return sorted(chosen)

    def blocks(self, numbers: Iterable[int]) -> list[str]:
        by_heading = groupby((self._parts[n] for n in numbers), lambda part: part.heading)
        return [fenced(h, "\n\n".join(part.text for part in parts)) for h, parts in by_heading]

    def _with_rows(self, caption: int) -> list[int]:
        """Where captions stand below their tables, one may have run into the next table's rows."""
        above = list(takewhile(lambda p: _ROWS.search(p.text), reversed(self._parts[:caption])))
        if above and not _TABLE_CAPTION.search(above[-1].text):
            return [caption - 1, caption]
        has_rows = _ROWS.search(self._parts[caption].text) or caption + 1 == len(self._parts)
        return [caption] if has_rows else [caption, caption + 1]

    def _ranked(self, query: Query) -> list[int]:
        """The tables, algorithms and equations that it names, then sections, then by words."""
        if not self._parts:
            return []
        scores = self._words.scores(query.weights())
        by_words = [n for n in np.argsort(-scores, kind="stable")[:_BY_WORDS].tolist() if scores[n]]
        named = next(filter(None, map(references, [query.text, *query.context[::-1]])), [])
        places = {label: self._labelled.get(label, []) for label in named}
        floats = [n for label, place in places.items() if label[:3] != "sec" for n in place]
        sections = sorted(chain(*places.values()), key=lambda number: -scores[number])
        return list(dict.fromkeys([*floats, *sections[:1], *by_words, *sections]))


def _whole_parts(text: str) -> list[str]:
    parts: list[str] = []
    for paragraph in _paragraphs(text):
        if parts and _belongs_to(parts[-1], paragraph):
            parts[-1] += f"\n\n{paragraph}"
        else:
            parts.append(paragraph)
    return parts


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in re.split(r"\n[ \t]*\n", text):
        if len(paragraph) > _LONGEST_PARAGRAPH and not _ROWS.search(paragraph):
            from semantic_text_splitter import TextSplitter

            yield from TextSplitter(_LONGEST_PARAGRAPH // 4).chunks(paragraph)
        elif paragraph.strip():
            yield paragraph.strip("\n")


def _belongs_to(part: str, paragraph: str) -> bool:
    if len(part) > _LONGEST_PARAGRAPH:
        return False
    if part.count("```") % 2 or len(_OPENS.findall(part)) > len(_CLOSES.findall(part)):
        return True
    if _ALGORITHM.search(part) and _STEP.match(paragraph):
        return True
    # A caption stands above its rows or below them.
    ours, theirs = (
        (bool(_TABLE_CAPTION.search(text)), bool(_ROWS.search(text))) for text in (part, paragraph)
    )
    is_formula = paragraph.lstrip().startswith(("\\[", "$$"))
    return is_formula or {ours, theirs} == {(True, False), (False, True)}
