"""One pass from the code's side: what it does that the paper does not say."""

from typing import Literal

from pydantic import BaseModel

from rubric_assets.audit.citing import Citing
from rubric_assets.audit.reader import Reader, prompt
from rubric_assets.audit.statement import Entry
from rubric_assets.generation.checklist import Worded
from rubric_assets.generation.quotes import QuoteFinder
from rubric_assets.judging.replies import Quote
from rubric_assets.llm.interface import Answer, Model, Request

_MOST = 12


class Observation(BaseModel):
    reasoning: str
    kind: Literal["unmentioned", "differs"]
    text: Worded
    paper_quote: str | None = None
    citations: list[Quote]


class Observations(BaseModel):
    observations: list[Observation]


def code_side_request(reader: Reader) -> Request:
    return reader.request(prompt("code_side", most=_MOST))


async def observe(
    reader: Reader, model: Model, finder: QuoteFinder, citing: Citing
) -> Answer[list[Entry]]:
    """Without ids. One is in doubt that lacks the code's lines, or the words it contradicts."""
    answer = await model.structured(code_side_request(reader), Observations)
    entries = []
    for seen in answer.value.observations:
        found, citations = finder.find(seen.paper_quote or ""), citing.of_quotes(seen.citations)
        entries.append(
            Entry(
                id="",
                text=seen.text,
                finding=seen.kind,
                reasoning=seen.reasoning,
                citations=citations,
                quote=found.quote if found else "",
                place=found.place if found else "",
                doubtful=not any(c.holds for c in citations)
                or (seen.kind == "differs" and not found),
                call_ids=answer.call_ids,
            )
        )
    return Answer(entries, answer.call_ids)
