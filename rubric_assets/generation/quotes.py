"""Finding in a paper the words that a model quotes from it."""

import re
from dataclasses import dataclass

from rubric_assets.corpus.paper import Paper
from rubric_assets.generation.passages import writer_sections

# Spacing, punctuation and markup may differ. Letters, digits and decimal points may not.
_COMPARED = re.compile(r"[^\W_]|(?<=\d)\.(?=\d)")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_SHORTEST = 8
_LONGEST_GAP = 600
_MARGIN = 20


@dataclass(frozen=True)
class Found:
    quote: str
    """As the paper has it, not as the model typed it."""
    place: str


class QuoteFinder:
    def __init__(self, paper: Paper) -> None:
        self._sections = [
            (section.heading or paper.title, section.text, *_compared(section.text))
            for section in writer_sections(paper)
        ]

    def find(self, quote: str) -> Found | None:
        """What an ellipsis leaves out is put back, so that no quote can drop a "not"."""
        if len(_compared(quote)[0]) < _SHORTEST:
            return None
        first, *others = filter(None, (_compared(piece)[0] for piece in _ELLIPSIS.split(quote)))
        gaps = (f"(?>.{{0,{_LONGEST_GAP}}}?{re.escape(piece)})" for piece in others)
        pattern = re.compile(re.escape(first) + "".join(gaps))
        for place, text, compared, offsets in self._sections:
            for match in pattern.finditer(compared):
                start, end = offsets[match.start()], offsets[match.end() - 1] + 1
                if not _splits_number(text, start) and not _splits_number(text, end):
                    return Found(_whole_words(text, start, end), place)
        return None


def _compared(text: str) -> tuple[str, list[int]]:
    marks = list(_COMPARED.finditer(text))
    return "".join(mark[0].lower()[0] for mark in marks), [mark.start() for mark in marks]


def _splits_number(text: str, at: int) -> bool:
    before, after = text[max(0, at - 2) : at], text[at : at + 2]
    return bool(re.search(r"\d\.?\0\d|\d\0\.\d", f"{before}\0{after}"))


def _whole_words(text: str, start: int, end: int) -> str:
    """With the signs, brackets and full stop that touch its ends."""
    before = re.search(r"[!-~]*\Z", text[max(0, start - _MARGIN) : start])
    after = re.match(r"[!-~]*", text[end : end + _MARGIN])
    assert before and after
    return " ".join(f"{before[0]}{text[start:end]}{after[0]}".split())
