"""What is shown of a candidate, which may be a repository or a single document."""

from collections.abc import Sequence

from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.evidence.kinds import is_document
from rubric_assets.judging.evidence.passages import whole_file
from rubric_assets.judging.evidence.query import Query, query_for
from rubric_assets.judging.evidence.search import EVIDENCE_CHARS, Evidence, Search
from rubric_assets.rubric.model import Rubric

MOST_CHARS = 5 * EVIDENCE_CHARS
"""Of a group's evidence, or of a document that is shown whole."""
USUAL_CONTEXT_TOKENS = 128_000
_RESERVED_TOKENS = 1500
_CHARS_PER_TOKEN = 2.5
"""Low enough for dense code and the labels between passages."""


def room_for(context_tokens: int) -> int:
    """The characters of quoted material that a model has room for."""
    free = max(context_tokens - _RESERVED_TOKENS, context_tokens // 3)
    return int(free * _CHARS_PER_TOKEN)


def queries_for(rubric: Rubric, repository: Repository) -> list[Query]:
    in_document = is_document(repository, rubric)
    return [query_for(criterion, in_document) for criterion in rubric.criteria]


def gather(search: Search, queries: Sequence[Query], mode: str, room: int) -> list[Evidence]:
    files = search.index.repository.files
    if len(files) == 1:
        # Whether something is absent from a text can be told only from all of it.
        document = whole_file(*next(iter(files.items())))
        is_text = document.kind in ("prose", "output") and document.text.strip()
        if is_text and len(document.text) <= min(MOST_CHARS, room):
            return [(document,)] * len(queries)
    if mode == "files":
        return search.files(queries, room)
    return search.passages(queries, min(EVIDENCE_CHARS, room))
