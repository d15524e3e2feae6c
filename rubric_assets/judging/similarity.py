"""The judge that needs no key: it tells whether the subject is there, never whether it is right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rubric_assets.files import digest
from rubric_assets.judging.concurrency import in_background
from rubric_assets.judging.evidence.kinds import Kind
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.query import Need, Query
from rubric_assets.judging.evidence.search import Search
from rubric_assets.judging.examiner import Inquiry
from rubric_assets.judging.retrieving import PassageExaminer
from rubric_assets.judging.verdicts import Citation, Judgment

LABEL = "similarity (weak baseline)"

_ADMISSIBLE: dict[Need, tuple[Kind, ...]] = {
    "code": ("code", "config"),
    "execution": ("output",),
    "result": ("output",),
    "writing": ("code", "config", "output", "prose"),
}
_NOT_WORK = re.compile(
    r'''"""[\s\S]*?""" | \'\'\'[\s\S]*?\'\'\' | /\*[\s\S]*?\*/ | (?:\#|//).*
    | ^[ \t]*(?:async\ )?(?:def|class)\ [^:(]*(?:\([\s\S]*?\))?[^:\n]*:
    | ^[ \t]*(?:@.*|pass|\.\.\.|return(?:\ None)?|raise\ NotImplementedError.*)[ \t]*$''',
    re.VERBOSE | re.MULTILINE,
)
_QUOTE_CHARS = 300


@dataclass(frozen=True)
class Match:
    cosine: float
    passage: Passage


class SimilarityExaminer(PassageExaminer):
    @property
    def method(self) -> str:
        return f"similarity-{digest(*self._retrieval)[:6]}"

    async def decide(self, inquiry: Inquiry) -> dict[Query, Judgment]:
        search = await in_background(self._searches.of, inquiry.repository, inquiry.base)
        matches = await in_background(best_matches, search, inquiry.queries)
        return {
            query: judge_by_similarity(match, self.options.threshold)
            for query, match in zip(inquiry.queries, matches, strict=True)
        }


def best_matches(search: Search, queries: Sequence[Query]) -> list[Match | None]:
    """For each query, the nearest retrieved passage of a kind that could satisfy it."""
    evidence = search.passages(queries)
    if not any(evidence):
        return [None] * len(queries)
    return [
        max(
            (
                Match(round(float(search.index.vector_of(passage) @ vector), 4), passage)
                for passage in passages
                if _could_satisfy(passage, query)
            ),
            key=lambda match: match.cosine,
            default=None,
        )
        for query, vector, passages in zip(queries, search.embed(queries), evidence, strict=True)
    ]


def judge_by_similarity(match: Match | None, threshold: float) -> Judgment:
    if match is None:
        return Judgment("", "fail", f"{LABEL}: no passage is of a kind that could satisfy it.")
    passage = match.passage
    reasoning = (
        f"{LABEL}: the nearest passage, in {passage.path}, has a cosine of {match.cosine:.2f}; "
        f"{threshold:.2f} passes."
    )
    quote = passage.text[:_QUOTE_CHARS]
    citation = Citation(passage.path, passage.start_line, passage.end_line, quote, holds=True)
    return Judgment("", "pass" if match.cosine >= threshold else "fail", reasoning, (citation,))


def _could_satisfy(passage: Passage, query: Query) -> bool:
    """Comments, docstrings and the names of empty functions are claims, as a README is."""
    if passage.kind not in _ADMISSIBLE[query.need]:
        return False
    return query.need != "code" or bool(_NOT_WORK.sub("", passage.text).strip())
