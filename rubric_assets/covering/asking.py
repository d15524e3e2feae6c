"""Asking a model, for a sample of each rubric's criteria, whether the other notices a breach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from rubric_assets.covering.outline import Excerpts, outline
from rubric_assets.covering.sampling import Drawn, Share, estimate_share, sample
from rubric_assets.files import digest
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.judging.prompting import fenced
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model, Request
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.llm.tokens import estimate_tokens
from rubric_assets.rubric.model import Criterion, Rubric

Side = Literal["reference", "rubric"]
METRIC_OF: dict[Side, str] = {"reference": "covered", "rubric": "supported"}

# Raise it when the same rubrics and prompt would give other requests.
_RULES_VERSION = 1
_MOST_DEMANDS = 40
_READING_TOKENS = 70
_MOST_SHOWN_TOKENS = 24_000


class DemandReading(BaseModel):
    demand: int
    reasoning: str
    criteria: list[int]
    noticed: bool


class DemandReadings(BaseModel):
    readings: list[DemandReading]


@dataclass(frozen=True)
class Noticing:
    """Whether the other rubric would notice a breach of one criterion."""

    side: Side
    drawn: Drawn
    noticed: bool
    counterpart_ids: tuple[str, ...]
    reasoning: str
    saw_all: bool
    """The other rubric was shown whole."""
    call_ids: tuple[str, ...]


@dataclass(frozen=True)
class Coverage:
    noticings: tuple[Noticing, ...]

    def of(self, side: Side) -> list[Noticing]:
        return [each for each in self.noticings if each.side == side]

    def share(self, side: Side) -> Share:
        return estimate_share([(each.drawn, each.noticed) for each in self.of(side)])


@dataclass(frozen=True)
class Question:
    """One call."""

    side: Side
    demands: Sequence[Drawn]
    shown: dict[int, str]
    """The ids of the other rubric's criteria, by the numbers that the model sees."""
    saw_all: bool
    request: Request

    def check(self, reply: DemandReadings) -> None:
        if sorted(r.demand for r in reply.readings) != list(range(1, len(self.demands) + 1)):
            raise ValueError(f"give one reading for each demand from 1 to {len(self.demands)}")
        for reading in reply.readings:
            if reading.noticed and not self.shown.keys() & reading.criteria:
                raise ValueError(
                    f"demand {reading.demand} is noticed by no criterion of the rubric"
                )


@cache
def _instructions() -> str:
    return Path(__file__).with_name("prompt.txt").read_text(encoding="utf-8").strip()


def covering_method() -> str:
    return f"covered-{digest(_RULES_VERSION, _instructions(), reply_schema(DemandReadings))[:6]}"


def questions(rubric: Rubric, reference: Rubric, config: ModelConfig, size: int) -> list[Question]:
    """A reference's sample is the same for every rubric, so that their figures pair up."""
    return [
        *_questions("reference", reference, rubric, config.context_tokens, size),
        *_questions("rubric", rubric, reference, config.context_tokens, size),
    ]


async def read_coverage(rubric: Rubric, reference: Rubric, model: Model, size: int) -> Coverage:
    """One call that fails leaves no figure, as the rest would be a biased sample."""
    asked = questions(rubric, reference, model.config, size)
    answers = await finish_all(ask(question, model) for question in asked)
    return Coverage(tuple(noticing for answer in answers for noticing in answer))


async def ask(question: Question, model: Model) -> list[Noticing]:
    answer = await model.structured(question.request, DemandReadings, question.check)
    readings = sorted(answer.value.readings, key=lambda reading: reading.demand)
    return [
        Noticing(
            question.side,
            drawn,
            reading.noticed,
            tuple(
                question.shown[number]
                for number in dict.fromkeys(reading.criteria)
                if reading.noticed and number in question.shown
            ),
            reading.reasoning,
            question.saw_all,
            answer.call_ids,
        )
        for drawn, reading in zip(question.demands, readings, strict=True)
    ]


def _questions(
    side: Side, sampled: Rubric, other: Rubric, context_tokens: int, size: int
) -> Iterator[Question]:
    by_id, excerpts = {c.id: c for c in sampled.criteria}, Excerpts(other)
    for batch in _batches(sample(sampled, size), by_id, context_tokens // 3):
        demands = [by_id[drawn.criterion_id] for drawn in batch]
        shown = excerpts.nearest(demands, min(_MOST_SHOWN_TOKENS, context_tokens // 3))
        saw_all = len(shown) == len(excerpts.whole)
        title = "THE RUBRIC" if saw_all else "THE RUBRIC: the part of it nearest to the demands"
        blocks = (
            fenced(title, outline(shown, "R")),
            fenced("THE DEMANDS", outline(list(enumerate(demands, 1)), "D")),
        )
        messages = (
            {"role": "system", "content": _instructions()},
            {"role": "user", "content": "\n\n".join(blocks)},
        )
        request = Request(messages, reply_tokens=_READING_TOKENS * len(batch))
        yield Question(side, batch, {n: c.id for n, c in shown}, saw_all, request)


def _batches(drawn: list[Drawn], by_id: dict[str, Criterion], tokens: int) -> Iterator[list[Drawn]]:
    """Halved until each, with its reply, takes no more than `tokens`."""
    text = outline([(0, by_id[each.criterion_id]) for each in drawn], "D")
    fits = estimate_tokens(text) + _READING_TOKENS * len(drawn) <= tokens
    if len(drawn) == 1 or (fits and len(drawn) <= _MOST_DEMANDS):
        yield drawn
        return
    half = len(drawn) // 2
    yield from _batches(drawn[:half], by_id, tokens)
    yield from _batches(drawn[half:], by_id, tokens)
