"""Ratings of a whole repository against its paper, with no rubric."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import BaseModel, Field

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.judging.evidence.gathering import room_for
from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.judging.prompting import fenced, prompt
from rubric_assets.llm.interface import Model, Reply, Request

_RATINGS = ("1", "2", "3", "4", "5")
SAMPLES = 10
_ASK = {
    "rating": "Answer in JSON. reasoning: the main faults and gaps. rating: from 1 to 5.",
    "g-eval": (
        "Go through these steps silently: list what the paper requires; find each item in the "
        "repository; weigh what is absent or wrong. Then answer with the digit alone."
    ),
}
_KIND_ORDER = ("code", "config", "prose", "output")
_LONGEST_OTHER_FILE = 20_000


class Rating(BaseModel):
    reasoning: str = ""
    rating: int = Field(ge=1, le=5)


@dataclass(frozen=True)
class Rated:
    value: float
    """From 0 to 1."""
    call_ids: tuple[str, ...] = ()
    reasoning: str = ""


def rating_request(
    baseline: str, repository: Repository, paper: Paper, context_tokens: int
) -> Request:
    room = room_for(context_tokens)
    text = "\n\n".join(filter(None, [paper.text, paper.addendum, paper.judge_addendum]))
    shown = text[: room // 2]
    label = "paper" if shown == text else "the start of the paper; the rest does not fit"
    blocks = [fenced(label, shown), "# Repository", *_files(repository, room - len(shown))]
    return Request(
        messages=(
            {"role": "system", "content": prompt("rating")},
            {"role": "user", "content": "\n\n".join([*blocks, _ASK[baseline]])},
        ),
        reply_tokens=400 if baseline == "rating" else 8,
        top_logprobs=0 if baseline == "rating" else 20,
    )


async def rate(baseline: str, model: Model, request: Request) -> Rated:
    """The rating of 1 to 5, as a score of 0 to 1."""
    if baseline == "rating":
        rated = await model.structured(request, Rating)
        return Rated((rated.value.rating - 1) / 4, rated.call_ids, rated.value.reasoning)
    answers = [await model.chat(request, _stated_rating)]
    rating = _weighted_rating(answers[0].value)
    if rating is None:
        # Without log probabilities, G-Eval estimates them by sampling.
        answers += await finish_all(
            model.chat(replace(request, repeat=repeat), _stated_rating)
            for repeat in range(1, SAMPLES)
        )
        rating = sum(_stated_rating(answer.value) for answer in answers) / len(answers)
    return Rated((rating - 1) / 4, tuple(call for answer in answers for call in answer.call_ids))


def _stated_rating(reply: Reply) -> int:
    match = re.fullmatch(r"\W*(?:(?:rating|score)\W*)?([1-5])(?:\s*/\s*5)?\W*", reply.text.lower())
    if match is None:
        raise ValueError(f"the reply is not a digit from 1 to 5 alone: {reply.text[:80]!r}")
    return int(match[1])


def _weighted_rating(reply: Reply) -> float | None:
    stated = str(_stated_rating(reply))
    # The last such token: a reasoning block before the answer may hold digits too.
    candidates = [top for token, top in reply.logprobs if token.strip() == stated]
    return _expectation(candidates[-1]) if candidates else None


def _expectation(logprobs: Mapping[str, float]) -> float | None:
    chances = [(int(t), math.exp(p)) for t, p in logprobs.items() if t.strip() in _RATINGS]
    total = sum(chance for _, chance in chances)
    return sum(rating * chance for rating, chance in chances) / total if total else None


def _files(repository: Repository, room: int) -> list[str]:
    """The repository's own code first, from the top folder down, as far as there is room."""

    def priority(path: str) -> tuple[bool, int, int]:
        return is_peripheral(path), _KIND_ORDER.index(kind_of(path)), path.count("/")

    blocks = []
    for path in sorted(repository.files, key=priority):
        text = repository.files[path]
        limit = room if kind_of(path) == "code" else min(room, _LONGEST_OTHER_FILE)
        if len(text) + len(path) <= limit:
            blocks.append(fenced(path, text))
            room -= len(blocks[-1])
    left_out = len(repository.files) - len(blocks)
    return blocks + ([f"{left_out} more files do not fit."] if left_out else [])
