"""The parts of a paper and its addenda that a criterion refers to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest

import numpy as np

from rubric_assets.corpus.paper import Paper
from rubric_assets.judging.evidence.bm25 import WordIndex
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.words import WORDS, Vocabulary

PAPER_CHARS = 2200
_PART_CHARS = 750
_SHORT_NOTES_CHARS = 700
_NUMBER = r"(?:[A-Z](?:\.\d+)*|\d+(?:\.\d+)*)\b"
_REFERENCE = re.compile(
    rf"(?i:\b(sec|app|tab|fig|alg|eq|theorem)[a-z]*\.?|§)\s*\(?"
    rf"({_NUMBER}(?:(?:, |,? and | & ){_NUMBER})*)"
)
_HEADING_NUMBER = re.compile(rf"(?:Appendix\s+)?({_NUMBER})")
_CAPTION = re.compile(r"^\W*(tab|fig|alg|theorem)[a-z]*\.?\s*(\d+)", re.IGNORECASE | re.MULTILINE)
_EQUATION_TAG = re.compile(r"\\tag\{(\d+)\}|\((\d+)\)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class PaperPart:
    heading: str
    text: str


class PaperSearch:
    def __init__(self, paper: Paper, words: Vocabulary = WORDS) -> None:
        self._vocabulary = words
        is_short = len(paper.judge_addendum) <= _SHORT_NOTES_CHARS
        self.notes = paper.judge_addendum.strip() if is_short else ""
        """Notes for the judge that are short enough to be shown with every criterion."""
        addenda = [("Addendum", paper.addendum)]
        addenda += [] if is_short else [("Addendum for the judge", paper.judge_addendum)]
        sections = [(section.heading, section.text) for section in paper.sections]
        self._parts = list(_parts(sections))
        self._first_addendum = len(self._parts)
        self._parts += _parts(addenda)
        self._words = WordIndex(
            [Counter(words.terms(f"{p.heading} {p.text}")) for p in self._parts]
        )
        self._labelled: dict[str, list[int]] = {}
        for number, part in enumerate(self._parts):
            for label in labels(part):
                self._labelled.setdefault(label, []).append(number)
        # Each criterion comes again for every candidate.
        self._ranked = lru_cache(maxsize=4096)(self._rank)

    def parts(self, queries: Sequence[Query], chars: int = PAPER_CHARS) -> list[PaperPart]:
        """In the paper's order. Several queries take turns to add their next best part."""
        chosen: set[int] = set()
        for number in chain.from_iterable(zip_longest(*map(self._ranked, queries))):
            if number not in (None, *chosen) and len(self._parts[number].text) <= chars:
                chosen.add(number)
                chars -= len(self._parts[number].text)
        return [self._parts[number] for number in sorted(chosen)]

    def _rank(self, query: Query) -> list[int]:
        """The best part of each place it names and of the addenda, then the best by words."""
        scores = self._words.scores(query.weights(self._vocabulary))
        by_words = np.argsort(-scores, kind="stable")[:40].tolist()
        by_words = [number for number in by_words if scores[number] > 0]
        named = next(filter(None, map(references, [query.text, *query.context[::-1]])), [])
        places = [self._labelled[label] for label in named if label in self._labelled]
        referred = [max(place, key=scores.__getitem__) for place in places]
        addenda = [number for number in by_words if number >= self._first_addendum]
        return list(dict.fromkeys([*referred[:2], *addenda[:1], *referred, *by_words[:8]]))


def _parts(sections: Sequence[tuple[str, str]]) -> Iterator[PaperPart]:
    from semantic_text_splitter import TextSplitter

    splitter = TextSplitter(_PART_CHARS)
    return (PaperPart(name, chunk) for name, text in sections for chunk in splitter.chunks(text))


def labels(part: PaperPart) -> set[str]:
    found = {f"{kind.lower()} {number}" for kind, number in _CAPTION.findall(part.text)}
    found |= {f"eq {''.join(groups)}" for groups in _EQUATION_TAG.findall(part.text)}
    if numbered := _HEADING_NUMBER.match(part.heading):
        levels = numbered[1].split(".")
        found |= {f"sec {'.'.join(levels[: depth + 1])}" for depth in range(len(levels))}
    return found


def references(text: str) -> list[str]:
    return [
        f"{'sec' if kind.lower() in ('', 'app') else kind.lower()} {number}"
        for kind, numbers in _REFERENCE.findall(text)
        for number in re.findall(_NUMBER, numbers)
    ]
