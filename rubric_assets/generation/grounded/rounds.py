"""One call for the stock and the criteria, and one more where the paper does not bear them out."""

from dataclasses import dataclass, replace
from statistics import fmean

from rubric_assets.corpus.statements import exhibits, results_share
from rubric_assets.errors import CallError
from rubric_assets.generation.checklist import Written
from rubric_assets.generation.grounded.checking import CheckedDraft
from rubric_assets.generation.grounded.draft import Draft, QuotedItem
from rubric_assets.generation.grounded.weights import MOST_CRITERIA, weighed
from rubric_assets.generation.own_categories import listing
from rubric_assets.generation.passages import parts, room
from rubric_assets.generation.prompting import Brief, gather_all, instructions, prompt, user
from rubric_assets.generation.quotes import QuoteFinder
from rubric_assets.generation.writer import Estimate
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model, Request
from rubric_assets.llm.tokens import estimate_tokens, request_tokens
from rubric_assets.ranges import Range

_CRITERION_TOKENS = Range(110, 200)
"""With its quote and its share of the stock."""
_PAPER_TOKENS_PER_CRITERION = 250


@dataclass(frozen=True)
class _Reading:
    """The paper, or as much of it as the model takes at once."""

    brief: Brief
    text: str
    scope: str
    exhibits: tuple[str, ...]
    most: int

    @property
    def schema(self) -> type[Draft]:
        return listing(Draft, QuotedItem, self.brief.categories)

    def request(self, name: str = "grounded_ask", **values: object) -> Request:
        listed = ", ".join(self.exhibits)
        asked = prompt(
            name,
            scope=self.scope,
            title=self.brief.paper.title,
            most=self.most,
            exhibits=f"Your stock must account for {listed}." if listed else "",
            **values,
        )
        # The paper comes first, so that a provider's prefix cache serves the repair.
        message = user(f"<paper>\n{self.text}\n</paper>{self.brief.unread}\n\n{asked}")
        return Request(
            (instructions(self.brief.told("grounded")), message),
            repeat=self.brief.repeat,
            reply_tokens=int(self.most * _CRITERION_TOKENS.high),
        )


@dataclass(frozen=True)
class _Outcome:
    checked: CheckedDraft
    results_percent: float
    call_ids: tuple[str, ...]


async def write_grounded(brief: Brief, model: Model) -> Written:
    readings, finder = _readings(brief, model.config), QuoteFinder(brief.paper)
    by_passages = len(readings) > 1
    outcomes = await gather_all(_write(each, finder, model, by_passages) for each in readings)
    covered = [part for outcome in outcomes for part in outcome.checked.covered()]
    if not covered:
        raise CallError(f"{brief.paper.id}: the model wrote no criterion that the paper supports")
    notes = [note for outcome in outcomes for note in outcome.checked.notes()]
    # A part that is all proofs has no say in what the findings are worth.
    percents = [o.results_percent for o in outcomes for _ in o.checked.covered()]
    # Alone, the model's figure lies further from experts' than a constant does.
    percent = fmean([fmean(percents), 100 * results_share(brief.paper)])
    return Written(
        weighed(covered, percent, notes),
        by_passages=by_passages,
        call_ids=tuple(call for outcome in outcomes for call in outcome.call_ids),
    )


def estimate_grounded(brief: Brief, config: ModelConfig) -> Estimate:
    readings = _readings(brief, config)
    read = sum(request_tokens(reading.request(), reading.schema) for reading in readings)
    most = sum(reading.most for reading in readings)
    likely = min(most, estimate_tokens(brief.paper.text) // _PAPER_TOKENS_PER_CRITERION)
    count = Range(max(1, likely // 2), most)
    written = count * _CRITERION_TOKENS
    calls = Range(len(readings), 2 * len(readings))
    return Estimate(calls, Range(read, 2 * read + written.high / 4), written, count)


async def _write(
    reading: _Reading, finder: QuoteFinder, model: Model, may_be_empty: bool
) -> _Outcome:
    def check(draft: Draft) -> None:
        draft.check()
        if not (may_be_empty or any(finder.find(item.quote) for item in draft.criteria)):
            raise ValueError("the rubric has no criterion whose quote is in the paper")

    first = await model.structured(reading.request(), reading.schema, check)
    checked = CheckedDraft(first.value, finder, reading.exhibits, reading.brief.categories)
    call_ids = first.call_ids
    if faults := checked.faults():
        stock = "\n".join(f"{item.id}: {item.name}" for item in checked.stock.values())
        request = reading.request("grounded_repair", stock=stock, faults="\n".join(faults))
        request = replace(request, reply_tokens=request.reply_tokens // 2)
        repair = await model.structured(
            request, reading.schema, lambda draft: draft.check(first.value)
        )
        checked.add(repair.value)
        call_ids += repair.call_ids
    return _Outcome(checked, first.value.results_percent, call_ids)


def _readings(brief: Brief, config: ModelConfig) -> list[_Reading]:
    shown = exhibits(brief.paper)
    fitting = min(MOST_CRITERIA, max(1, int(config.context_tokens / 4 / _CRITERION_TOKENS.high)))
    empty = _Reading(brief, "", "one part of", tuple(e.label for e in shown), fitting).request()
    texts = parts(brief.paper, room(config, request_tokens(empty, Draft), empty.reply_tokens))
    total = sum(map(len, texts))
    return [
        _Reading(
            brief,
            text,
            "all of" if len(texts) == 1 else "one part of",
            tuple(exhibit.label for exhibit in shown if exhibit.caption[:60] in text),
            min(fitting, max(1, MOST_CRITERIA * len(text) // total)),
        )
        for text in texts
    ]
