"""A model's part in refining a rubric."""

from collections.abc import Sequence
from dataclasses import replace

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.statements import results_share
from rubric_assets.embedding import Embedder
from rubric_assets.errors import CallError
from rubric_assets.generation.checklist import (
    Written,
    as_rubric,
    distinct,
    require_criteria,
)
from rubric_assets.generation.passages import PaperPart, cut, parts, reply_tokens, room
from rubric_assets.generation.prompting import Brief, gather_all, instructions, prompt, user
from rubric_assets.generation.stepwise import criteria_for
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Answer, Model, Request
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.own_categories import sorted_into
from rubric_assets.trust.lint import Lint, lint

_PAPER_SHARE = 0.7


async def revise(brief: Brief, rubric: Rubric, model: Model, embedder: Embedder) -> Written:
    paper = brief.paper
    requests = _requests(brief, rubric, lint(paper, rubric, embedder), model.config)
    by_passages = len(requests) > 1
    check = None if by_passages else require_criteria
    answers = await gather_all(
        model.structured(request, brief.checklist, check) for request in requests
    )
    items = distinct(item for answer in answers for item in answer.value.criteria)
    if not items:
        raise CallError(f"{paper.id}: the model's revision has no criteria")
    call_ids = tuple(call for answer in answers for call in answer.call_ids)
    return Written(
        sorted_into(as_rubric(items), brief.categories), by_passages=by_passages, call_ids=call_ids
    )


async def reworded(
    paper: Paper, quoted: Sequence[Criterion], model: Model, repeat: int
) -> Answer[list[Criterion]]:
    """A small model cannot revise a rubric, but it can turn a quoted finding into a criterion."""
    passages = [PaperPart("Results", criterion.text, True) for criterion in quoted]
    answer = await criteria_for(Brief(paper, repeat=repeat), passages, model)
    criteria = {
        item.text: replace(criterion, text=item.text)
        for criterion, item in zip(quoted, answer.value, strict=True)
    }
    return Answer(list(criteria.values()), answer.call_ids)


def _requests(brief: Brief, rubric: Rubric, result: Lint, config: ModelConfig) -> list[Request]:
    """Each part of the paper, with the criteria that come from it."""
    paper = brief.paper
    percent = round(100 * results_share(paper))

    def request(text: str, draft: str, scope: str) -> Request:
        asked = prompt(
            "revise", text=text, draft=draft, scope=scope, title=paper.title, percent=percent
        )
        messages = (instructions(brief.told("task")), user(asked + brief.unread))
        return Request(messages, repeat=brief.repeat, reply_tokens=reply_tokens(config))

    free = room(config, request_tokens(request("", "", "one part of"), brief.checklist))
    texts = parts(paper, int(free * _PAPER_SHARE))
    drafts: list[list[str]] = [[] for _ in texts]
    for criterion in rubric.criteria:
        opening = result.sources[criterion.id].passage[:80]
        drafts[_holder(opening, texts)].append(_annotated(criterion, result))
    for gap in result.gaps:
        drafts[_holder(gap.text[:80], texts)].append(f"Note: no criterion covers {gap.label}.")
    scope = "all of" if len(texts) == 1 else "one part of"
    return [
        request(text, piece, scope)
        for text, lines in zip(texts, drafts, strict=True)
        for piece in cut("\n\n".join(lines) or "(none)", int(free * (1 - _PAPER_SHARE)))
    ]


def _holder(opening: str, texts: Sequence[str]) -> int:
    """The part that holds these words; where a cut falls among them, the part that starts them."""
    for length in (len(opening), len(opening) // 4):
        for index, text in enumerate(texts):
            if opening[:length] in text:
                return index
    return 0


def _annotated(criterion: Criterion, result: Lint) -> str:
    notes = [f" Note: {f.message}" for f in result.findings if f.criterion_id == criterion.id]
    label = f"{criterion.id} ({criterion.category}, importance {criterion.weight:.0f})"
    return f"{label}: {criterion.text}{''.join(notes)}"
