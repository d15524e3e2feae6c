"""The checklist as a model writes it, and what comes of writing one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field

from rubric_assets.generation.own_categories import with_category
from rubric_assets.llm.interface import Message
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Category, Criterion, Rubric
from rubric_assets.rubric.own_categories import OwnCategories


@dataclass(frozen=True)
class Written:
    rubric: Rubric
    transcript: tuple[Message, ...] = ()
    """Every message of a scaffolded run; empty in other settings."""
    by_passages: bool = False
    call_ids: tuple[str, ...] = ()


def _worded(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise ValueError("a criterion cannot be empty")
    return " ".join(text.split())


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("importance is a whole number from 1 to 5")
    return value


Importance = Annotated[Literal[1, 2, 3, 4, 5], BeforeValidator(_not_boolean)]
Worded = Annotated[str, AfterValidator(_worded)]


class Item(BaseModel):
    text: Worded = Field(validation_alias=AliasChoices("text", "criterion"))
    category: Category | None = None
    importance: Importance


class Checklist(BaseModel):
    criteria: list[Item]


def require_criteria(checklist: Checklist) -> None:
    if not checklist.criteria:
        raise ValueError("the rubric has no criteria")


def as_rubric(items: Iterable[Item]) -> Rubric:
    criteria = (
        Criterion(f"c{number}", item.text, item.importance, item.category)
        for number, item in enumerate(items, start=1)
    )
    return with_categories(Rubric(tuple(criteria)))


def as_items(criteria: Iterable[Criterion], categories: OwnCategories = ()) -> list[Item]:
    """A category that the writer may not use is left out."""
    names = [category.name for category in categories] or get_args(Category)
    own = with_category(Item, categories)
    return [
        (own if c.category in names else Item).model_validate(
            {"text": c.text, "importance": int(c.weight)}
            | ({"category": c.category} if c.category in names else {})
        )
        for c in criteria
    ]


def as_json(items: Iterable[Item]) -> str:
    """One criterion a line, so that a search or an edit finds it whole."""
    lines = (json.dumps(item.model_dump(exclude_none=True), ensure_ascii=False) for item in items)
    return '{"criteria": [\n' + ",\n".join(lines) + "\n]}"


def distinct(items: Iterable[Item]) -> list[Item]:
    """Passages are read apart, so two of them can give the same criterion."""
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.text.casefold(), item)
    return list(first.values())
