"""The checklist of another paper that writers learn from."""

from rubric_assets.generation.checklist import Checklist, as_items, as_json, as_rubric
from rubric_assets.generation.prompting import PROMPTS, Brief
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.tokens import estimate_tokens
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.condense import condense
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.own_categories import sorted_into


def default_example() -> Rubric:
    """A model-written checklist for a study of ensembles of decision trees."""
    checklist = Checklist.model_validate_json((PROMPTS / "default_example.json").read_bytes())
    return as_rubric(checklist.criteria)


def as_example(rubric: Rubric, size: int) -> Rubric:
    """A 1-5 checklist of at most `size` criteria."""
    if rubric.scale != "importance" or len(rubric.criteria) > size:
        rubric = condense(rubric, size)
    return with_categories(rubric)


def example_json(brief: Brief, config: ModelConfig) -> str | None:
    """Condensed until it takes at most a fifth of the context."""
    if brief.example is None:
        return None
    example = sorted_into(brief.example, brief.categories)
    size = len(example.criteria)
    while True:
        text = as_json(as_items(as_example(example, size).criteria, brief.categories))
        if size == 1 or estimate_tokens(text) <= config.context_tokens // 5:
            return text
        size = size * 3 // 4
