"""What a way of judging provides. `Judge` does the rest, the same for all of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from pydantic import BaseModel

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository, Skipped
from rubric_assets.embedding import Embedder
from rubric_assets.judging.evidence.passages import Passage
from rubric_assets.judging.evidence.query import Query
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model, Request


@dataclass(frozen=True)
class Inquiry:
    """Distinct questions about one repository."""

    queries: Sequence[Query]
    repository: Repository
    paper: Paper | None = None
    base: Repository | None = None
    """The repository that this one is a variant of."""


@dataclass(frozen=True)
class FollowUp:
    """Calls that a reply may lead to: none at least, `calls` at most."""

    model_name: str
    calls: int = 1
    growth: float = 1
    """The size of each, as a multiple of the first call's."""


@dataclass(frozen=True)
class PlannedCall:
    model_name: str
    request: Request
    schema: type[BaseModel] | None
    follow_ups: tuple[FollowUp, ...] = ()
    shares_prefix: bool = False
    """Other calls repeat all but its last message, which providers then read from their cache."""


@dataclass
class Examiner(ABC):
    options: JudgeOptions
    models: Mapping[str, Model]
    embedder: Embedder
    context_tokens: int
    """Of the model that has the fewest."""

    least_context_tokens: ClassVar[int] = 0
    reuses_verdicts: ClassVar[bool] = False
    """Any change alters all its requests, so stored replies cannot spare it a call."""

    @property
    @abstractmethod
    def method(self) -> str:
        """Names all that a release puts into the requests."""

    @abstractmethod
    async def decide(self, inquiry: Inquiry) -> dict[Query, Judgment]:
        """The judgments have no criterion id yet: several criteria may be the same query."""

    @abstractmethod
    def shown(self, inquiry: Inquiry) -> list[tuple[Passage, ...]]:
        """What each query's first request holds of the repository."""

    def planned_calls(self, inquiry: Inquiry) -> list[PlannedCall]:
        """The first round."""
        return []

    def left_out(self, repository: Repository) -> list[Skipped]:
        """What was read, and yet can never reach the judge."""
        return []

    def _for_each_vote(self, call: PlannedCall) -> Iterator[PlannedCall]:
        """The first voter's call for all voters. One of them carries the escalation."""
        stronger = self.options.escalate_to
        escalation = [FollowUp(stronger), *call.follow_ups] if stronger else []
        escalation = [replace(step, model_name=stronger or "") for step in escalation]
        for name in self.options.voters:
            own = [replace(step, model_name=name) for step in call.follow_ups]
            for repeat in range(self.options.repeats):
                request = replace(call.request, repeat=repeat)
                yield replace(
                    call, model_name=name, request=request, follow_ups=(*own, *escalation)
                )
                escalation = []
