"""With a very small model: a section is a part, and a criterion's nearest sentence its quote."""

from rapidfuzz import fuzz, utils

from rubric_assets.corpus.statements import results_share, sentences
from rubric_assets.generation.checklist import Written
from rubric_assets.generation.grounded.checking import Covered
from rubric_assets.generation.grounded.weights import weighed
from rubric_assets.generation.prompting import Brief
from rubric_assets.generation.stepwise import criteria_for, short_passages
from rubric_assets.llm.interface import Model
from rubric_assets.rubric.model import Category, Criterion
from rubric_assets.rubric.own_categories import in_category


async def write_grounded_stepwise(brief: Brief, model: Model) -> Written:
    passages = short_passages(brief, model.config)
    answer = await criteria_for(brief, passages, model)
    sections: dict[str, list[Criterion]] = {}
    for passage, item in zip(passages, answer.value, strict=True):
        quote = max(
            sentences(passage.text),
            key=lambda text: fuzz.token_set_ratio(text, item.text, processor=utils.default_process),
        )
        kind: Category = "Result Analysis" if passage.reports_results else "Code Development"
        place = passage.heading or brief.paper.title
        criterion = Criterion(
            "", item.text, item.importance, item.category or kind, quote=quote, place=place
        )
        sections.setdefault(place, []).append(in_category(criterion, brief.categories))
    parts = [
        Covered(place, int(max(c.weight for c in criteria)), tuple(criteria))
        for place, criteria in sections.items()
    ]
    rubric = weighed(parts, 100 * results_share(brief.paper), ())
    return Written(rubric, by_passages=True, call_ids=answer.call_ids)
