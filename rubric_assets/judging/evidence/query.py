"""A criterion as a search."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from rubric_assets.judging.evidence.words import WORDS, Vocabulary
from rubric_assets.judging.verdicts import Finding
from rubric_assets.rubric.categories import evidence_for
from rubric_assets.rubric.model import Criterion

Need = Literal["code", "execution", "result", "writing"]

_ABOUT_WRITING = re.compile(
    r"\b(read_?me|documentation|(?:is|are|be|well|clearly)[ -]documented|write-?up"
    r"|(?:repository|repo|submission|report) (?:documents|explains|describes|discusses))\b",
    re.IGNORECASE,
)
_ANCESTOR_WEIGHT = 0.4
_ANCESTOR_DECAY = 0.6


@dataclass(frozen=True)
class Query:
    text: str
    need: Need
    """What kind of evidence could satisfy it."""
    context: tuple[str, ...] = ()
    """Its ancestors, from the root down."""
    quote: str = ""
    """The paper's own words behind it."""

    @property
    def lacking(self) -> Finding:
        """The finding when the candidate holds nothing for it."""
        return "not_shown" if self.need in ("execution", "result") else "absent"

    def weights(self, words: Vocabulary = WORDS) -> dict[str, float]:
        """Its own words count most, then those of its nearest ancestor."""
        weights: dict[str, float] = {}
        for distance, text in reversed(list(enumerate(reversed(self.context)))):
            weight = _ANCESTOR_WEIGHT * _ANCESTOR_DECAY**distance
            weights.update(dict.fromkeys(_terms(text, words), weight))
        weights.update(dict.fromkeys(_terms(self.text, words), 1.0))
        return weights


def query_for(criterion: Criterion, in_document: bool = False) -> Query:
    """In a document, prose can satisfy whatever the rubric does not state to be about code."""
    need, stated = evidence_for(criterion), criterion.category and not criterion.category_inferred
    declared = stated and criterion.evidence
    if (not declared and _ABOUT_WRITING.search(criterion.text)) or (
        in_document and (not stated or need == "result")
    ):
        need = "writing"
    context = tuple(branch.text for branch in criterion.ancestors)
    return Query(criterion.text, need, context, criterion.quote)


@lru_cache(maxsize=4096)
def _terms(text: str, words: Vocabulary) -> list[str]:
    return words.terms(text)
