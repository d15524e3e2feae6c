"""All that a model is shown of one repository and its paper."""

from collections.abc import Sequence
from dataclasses import dataclass

from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.gathering import MOST_CHARS, gather
from rubric_assets.judging.evidence.paper_parts import PAPER_CHARS, PaperSearch
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.evidence.search import Evidence, Search
from rubric_assets.judging.grouping import essentials, group_by_evidence
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.prompting import Case, verdict_request
from rubric_assets.llm.interface import Request


@dataclass(frozen=True)
class CaseBuilder:
    search: Search
    paper: PaperSearch | None
    options: JudgeOptions
    room: int
    """Characters of the repository and the paper that fit the smallest model's context."""

    @property
    def repository(self) -> Repository:
        return self.search.index.repository

    def evidence(self, queries: Sequence[Query]) -> list[Evidence]:
        """What each criterion brings to its call."""
        found = self._gather(queries)
        return [essentials(passages) for passages in found] if self.options.grouped else found

    def cases(self, queries: Sequence[Query]) -> list[Case]:
        evidence = self.evidence(queries)
        groups = [[position] for position in range(len(queries))]
        if self.options.grouped:
            groups = group_by_evidence(evidence, min(MOST_CHARS, self.room // 2))
        return [
            Case(
                tuple(queries[position] for position in group),
                tuple(dict.fromkeys(p for position in group for p in evidence[position])),
            )
            for group in groups
        ]

    def widened(self, query: Query, seen: Evidence, missing: Sequence[str]) -> Case | None:
        """The criterion with what the judge asked for, if the repository has anything new."""
        asked = Query(" ".join(missing), query.need, (query.text,))
        own, found = self._gather([query, asked])
        if set(found) <= set(seen):
            return None
        return Case((query,), tuple(dict.fromkeys([*own, *found])))

    def request(self, case: Case) -> Request:
        paper_chars = self._paper_chars * (2 if len(case.queries) > 1 else 1)
        return verdict_request(case, self.paper, paper_chars, self.options.instructions_text)

    def _gather(self, queries: Sequence[Query]) -> list[Evidence]:
        rounds = 2 if self.options.more_evidence else 1
        room = (self.room - self._paper_chars) // rounds
        return gather(self.search, queries, self.options.evidence, room)

    @property
    def _paper_chars(self) -> int:
        return min(PAPER_CHARS, self.room // 6) if self.paper else 0
