"""All that a model is shown of one repository and its paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.judging.evidence.paper_parts import PAPER_CHARS, PaperSearch
from rubric_assets.judging.evidence.passages import whole_file
from rubric_assets.judging.evidence.query import Query, query_for
from rubric_assets.judging.evidence.search import EVIDENCE_CHARS, Evidence, Search
from rubric_assets.judging.grouping import essentials, group_by_evidence
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.prompting import Case, verdict_request
from rubric_assets.llm.interface import Request
from rubric_assets.rubric.model import Rubric

_MOST_CHARS = 5 * EVIDENCE_CHARS
"""Of a group's evidence, or of a document that is shown whole."""
_RESERVED_TOKENS = 1500
_CHARS_PER_TOKEN = 2.5
"""Low enough for dense code and the labels between passages."""


def room_for(context_tokens: int) -> int:
    """The characters of quoted material that a model has room for."""
    free = max(context_tokens - _RESERVED_TOKENS, context_tokens // 3)
    return int(free * _CHARS_PER_TOKEN)


def queries_for(rubric: Rubric, repository: Repository) -> list[Query]:
    in_document = _is_document(repository, rubric)
    return [query_for(criterion, in_document) for criterion in rubric.criteria]


def _is_document(repository: Repository, rubric: Rubric) -> bool:
    """Whether the text is itself the work, as an answer or a report is and a README is not."""
    paths = list(repository.files)
    if len(paths) == 1 and kind_of(paths[0]) != "code" and "readme" not in paths[0].lower():
        return True
    return rubric.scale == "points" and all(kind_of(path) == "prose" for path in paths)


@dataclass(frozen=True)
class Dossier:
    search: Search
    paper: PaperSearch | None
    options: JudgeOptions
    room: int

    @property
    def repository(self) -> Repository:
        return self.search.index.repository

    def reason_to_fail(self, query: Query) -> str | None:
        """Why no judge needs to be asked."""
        if not self._kinds:
            return "The candidate holds no readable text."
        if self._kinds == {"prose"} and query.need != "writing":
            return "The candidate holds only prose, and a claim in prose is not code or a result."
        return None

    def evidence(self, queries: Sequence[Query]) -> list[Evidence]:
        room = self.room - self._paper_chars
        if self._is_short_document:
            return [(whole_file(*next(iter(self.repository.files.items()))),)] * len(queries)
        if self.options.evidence == "files":
            return self.search.files(queries, room)
        rounds = 2 if self.options.more_evidence else 1
        return self.search.passages(queries, min(EVIDENCE_CHARS, room // rounds))

    def cases(self, queries: Sequence[Query]) -> list[Case]:
        evidence = self.evidence(queries)
        groups = [[position] for position in range(len(queries))]
        if self.options.grouped:
            evidence = [essentials(passages) for passages in evidence]
            groups = group_by_evidence(evidence, min(_MOST_CHARS, self.room // 2))
        return [
            Case(
                tuple(queries[position] for position in group),
                tuple(dict.fromkeys(p for position in group for p in evidence[position])),
            )
            for group in groups
        ]

    def widened(self, query: Query, seen: Evidence, missing: Sequence[str]) -> Case | None:
        """The criterion with what the judge asked for, if the repository has anything new."""
        (own,) = self.evidence([query])
        asked = Query(" ".join(missing), query.need, (query.text,))
        room = self.room - self._paper_chars - sum(len(passage.text) for passage in own)
        (found,) = self.search.passages([asked], min(EVIDENCE_CHARS, room))
        if self._is_short_document or set(found) <= set(seen):
            return None
        return Case((query,), tuple(dict.fromkeys([*own, *found])))

    def request(self, case: Case) -> Request:
        paper_chars = self._paper_chars * (2 if len(case.queries) > 1 else 1)
        return verdict_request(case, self.paper, paper_chars)

    @property
    def _paper_chars(self) -> int:
        return min(PAPER_CHARS, self.room // 6) if self.paper else 0

    @cached_property
    def _kinds(self) -> set[str]:
        return {kind_of(path) for path, text in self.repository.files.items() if text.strip()}

    @cached_property
    def _is_short_document(self) -> bool:
        """Whether something is absent from a text can be told only from all of it."""
        sizes = [len(text) for text in self.repository.files.values()]
        limit = min(_MOST_CHARS, self.room - self._paper_chars)
        return len(sizes) == 1 and self._kinds <= {"prose", "output"} and sizes[0] <= limit
