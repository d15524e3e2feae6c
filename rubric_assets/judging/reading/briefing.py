"""The requests about one repository. All but their last message is the same, for prefix caches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain, zip_longest

from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.examiner import Inquiry
from rubric_assets.judging.prompting import ABOUT, fenced
from rubric_assets.judging.reading.batches import in_batches, shared_ancestors
from rubric_assets.judging.reading.excerpts import Excerpt
from rubric_assets.judging.reading.lookups import Found, Lookups
from rubric_assets.judging.reading.paper_view import PaperView
from rubric_assets.judging.reading.sizes import room_for, tokens
from rubric_assets.judging.reading.view import View
from rubric_assets.llm.interface import Request

LOOKUP_ROUNDS = 2
_MOST_CRITERIA = 40
_REPLY_TOKENS = 220
_CONTEXT_FOR_A_CRITERION = 3000
_SCHEMA_TOKENS = 400
# Shares of a request.
_NOTES = 0.06
_CRITERIA = 0.07
_PAPER = 0.04
_LEAST_LOOKUPS = 0.05
_BATCH_FILES = 0.13
_MOST_PAPER_TOKENS = 12_000
_READY = "I have read the submission. Which are the criteria?"
_LAST_ROUND = "No further look-up is possible: decide on what you have."


@dataclass(frozen=True)
class Question:
    query: Query
    notes: str = ""
    """The judge's reasoning before it asked to see more."""
    found: tuple[Found, ...] = ()


@dataclass(frozen=True)
class Batch:
    questions: Sequence[Question]
    files: Sequence[Found]
    """Beside those of the view."""
    round: int = 0
    has_view: bool = True
    """False where only its map is shown, to leave room for `files`."""

    @property
    def excerpts(self) -> list[Excerpt]:
        return [found.excerpt for found in self.files if found.excerpt]


class Briefing:
    def __init__(self, inquiry: Inquiry, instructions: str, context_tokens: int) -> None:
        self.room = room = room_for(context_tokens)
        self._paper = PaperView(inquiry.paper, int(room * _NOTES)) if inquiry.paper else None
        self._paper_room = min(int(room * _PAPER), _MOST_PAPER_TOKENS) if self._paper else 0
        self._criteria_room = int(room * _CRITERIA)
        self._most = min(_MOST_CRITERIA, context_tokens // _CONTEXT_FOR_A_CRITERION)
        notes = ["# About the paper", *self._paper.notes] if self._paper else []
        free = room - sum(map(tokens, [instructions, *notes])) - _SCHEMA_TOKENS
        free -= self._criteria_room + self._paper_room
        for_view, reserve = free - int(room * _LEAST_LOOKUPS), int(room * _BATCH_FILES)
        self.view = View(inquiry.repository, inquiry.queries, for_view, reserve)
        self._files_room = free - tokens(self.view.text)
        self.lookups = Lookups(self.view, self._paper, self._files_room)
        self._instructions = instructions
        # One string for all requests, as it is most of each.
        self._with_notes = cache(lambda view: "\n\n".join([view, *notes]))
        self.first_round = [
            self._first_batch(queries, min(self._files_room, reserve + int(room * _LEAST_LOOKUPS)))
            for queries in in_batches(inquiry.queries, self._most, self._criteria_room)
        ]

    @property
    def most_looked_up(self) -> int:
        """The tokens that look-ups can add to a request."""
        unseen = sum(len(self.view.sources[path].text) for path in self.view.unseen)
        return min(self._files_room, unseen + (self._paper.tokens if self._paper else 0))

    def request(self, batch: Batch, repeat: int = 0) -> Request:
        queries = [question.query for question in batch.questions]
        heading = "# What you asked to see" if batch.round else "# More files"
        blocks = [heading, *(found.block for found in batch.files)] if batch.files else []
        if self._paper and (parts := self._paper.parts(queries, self._paper_room)):
            blocks += ["# From the paper", *self._paper.blocks(parts)]
        blocks += ["# Criteria", *_criteria(batch.questions)]
        blocks += [_LAST_ROUND] if batch.round == LOOKUP_ROUNDS else []
        view = self.view.text if batch.has_view else self.view.map_alone
        return Request(
            (
                {"role": "system", "content": self._instructions},
                {"role": "user", "content": self._with_notes(view)},
                {"role": "assistant", "content": _READY},
                {"role": "user", "content": "\n\n".join(blocks)},
            ),
            repeat=repeat,
            reply_tokens=_REPLY_TOKENS * len(queries),
        )

    def shown(self, batch: Batch) -> list[Excerpt]:
        return [*batch.excerpts, *(self.view.excerpts if batch.has_view else ())]

    def next_round(self, questions: Sequence[Question], number: int) -> list[Batch]:
        """Open criteria of all batches share requests, of which there are no more than before.

        Where what they ask for does not fit beside the view, the view's files make way for it.
        """
        beside_view = [
            replace(q, found=tuple(f for f in q.found if not self.lookups.is_in_view(f)))
            for q in questions
        ]
        for asked, has_view in ((beside_view, True), (questions, False)):
            groups = self._grouped(asked, has_view)
            if len(groups) <= len(self.first_round):
                break
        else:
            by_query = {question.query: question for question in questions}
            groups = [
                [by_query[q.query] for q in batch.questions if q.query in by_query]
                for batch in self.first_round
            ]
        return [Batch(g, self._in_turn(g, has_view), number, has_view) for g in groups if g]

    def _first_batch(self, queries: Sequence[Query], room: int) -> Batch:
        files = [Found(e.block, excerpt=e) for e in self.view.beside(queries, room)]
        return Batch([Question(query) for query in queries], files)

    def _grouped(self, questions: Sequence[Question], has_view: bool) -> list[list[Question]]:
        groups: list[list[Question]] = []
        for question in questions:
            fitting = (g for g in groups if self._fit_together([*g, question], has_view))
            if (group := next(fitting, None)) is None:
                groups.append([question])
            else:
                group.append(question)
        return groups

    def _fit_together(self, questions: Sequence[Question], has_view: bool) -> bool:
        found = {found for question in questions for found in question.found}
        size = sum(each.tokens for each in found)
        return len(questions) <= self._most and size <= self._room_beside(questions, has_view)

    def _room_beside(self, questions: Sequence[Question], has_view: bool) -> int:
        room = self._files_room + self._criteria_room - sum(map(tokens, _criteria(questions)))
        return room if has_view else room + self._room_of_view

    @cached_property
    def _room_of_view(self) -> int:
        return tokens(self.view.text) - tokens(self.view.map_alone)

    def _in_turn(self, questions: Sequence[Question], has_view: bool) -> list[Found]:
        """Each criterion gets its first wish before any gets its second."""
        room, kept = self._room_beside(questions, has_view), []
        wishes = chain.from_iterable(zip_longest(*(question.found for question in questions)))
        for found in dict.fromkeys(filter(None, wishes)):
            if found.tokens <= room:
                room -= found.tokens
                kept.append(found)
        return kept


def _criteria(questions: Iterable[Question]) -> Iterator[str]:
    """Each ancestor is said once, as a heading."""
    context: tuple[str, ...] = ()
    for number, question in enumerate(questions, 1):
        query = question.query
        said = shared_ancestors(context, query.context)
        # Back at an ancestor that was said, its heading has to close the deeper ones.
        start = max(said - 1, 0) if said == len(query.context) < len(context) else said
        for depth in range(start, len(query.context)):
            yield f"{'#' * (depth + 2)} {query.context[depth]}"
        context = query.context
        yield f"Criterion {number} ({ABOUT[query.need]}): {query.text}"
        if query.quote:
            yield fenced("the paper's words", query.quote)
        if question.notes:
            yield fenced("your reasoning before the look-up", question.notes)
