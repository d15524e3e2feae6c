"""Instructions and reply schemas for the user's own categories. Without any, they are unchanged."""

import json
import re
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, create_model

from rubric_assets.rubric.categories import EVIDENCE_OF
from rubric_assets.rubric.own_categories import OwnCategories, find_category

_Schema = TypeVar("_Schema", bound=BaseModel)
_PROMPTS = Path(__file__).with_name("prompts")
_BUILT_IN_LIST = re.compile(r'^Its category is one of\n(?:- "[^"\n]+": .*\n?)+', re.MULTILINE)
_BUILT_IN_LINE = re.compile(r'^- "([^"\n]+)": (.*)', re.MULTILINE)


def told_categories(task: str, categories: OwnCategories) -> str:
    """They replace the task's list of categories, and what that says goes to their evidence."""
    if not categories:
        return task
    usual = (_PROMPTS / "task.txt").read_text(encoding="utf-8")
    lines = _BUILT_IN_LINE.findall(f"{usual}\n{task}")
    meanings = {str(EVIDENCE_OF[name]): text for name, text in lines if name in EVIDENCE_OF}
    listed = "\n".join(
        f"- {_quoted(c.name)} ({c.evidence}){': ' * bool(c.description)}{c.description}"
        for c in categories
    )
    template = Template((_PROMPTS / "categories.txt").read_text(encoding="utf-8"))
    block = template.substitute(meanings, listed=listed)
    task = task.replace(
        '"category": "Code Development"', f'"category": {_quoted(categories[0].name)}'
    )
    task, replaced = _BUILT_IN_LIST.subn(lambda _: block, task, count=1)
    return task if replaced else f"{task}\n\nGive each criterion a `category`. {block.strip()}"


def with_category(item: type[_Schema], categories: OwnCategories) -> type[_Schema]:
    """The schema of one criterion, which has to name one of them."""
    return _with_category(item, tuple(categories)) if categories else item


def listing(
    holder: type[_Schema], item: type[BaseModel], categories: OwnCategories
) -> type[_Schema]:
    """The same for a schema whose `criteria` are a list of `item`."""
    return _listing(holder, item, tuple(categories)) if categories else holder


@lru_cache(maxsize=64)
def _with_category(item: Any, categories: OwnCategories) -> Any:
    def as_spelt(label: object) -> object:
        named = find_category([label], categories) if isinstance(label, str) else None
        return named.name if named else label

    names: Any = Literal[tuple(category.name for category in categories)]
    field = Annotated[names, BeforeValidator(as_spelt)]
    return create_model(item.__name__, __base__=item, category=(field, ...))


@lru_cache(maxsize=64)
def _listing(holder: Any, item: Any, categories: OwnCategories) -> Any:
    items: Any = list[_with_category(item, categories)]  # type: ignore[misc]
    return create_model(
        holder.__name__, __base__=holder, __doc__=holder.__doc__, criteria=(items, ...)
    )


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)
