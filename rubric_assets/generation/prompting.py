"""The prompt files, and the instructions that a setting builds from them."""

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import TypeVar

from rubric_assets.corpus.paper import Paper
from rubric_assets.errors import CallError, RepliesPendingError
from rubric_assets.generation.checklist import Checklist, Item
from rubric_assets.generation.options import MAX_STEPS
from rubric_assets.generation.own_categories import listing, told_categories
from rubric_assets.llm.interface import Message
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.own_categories import OwnCategories

PROMPTS = Path(__file__).with_name("prompts")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Brief:
    """All that a writer is given."""

    paper: Paper
    example: Rubric | None = None
    skill: str | None = None
    repeat: int = 0
    task: str | None = None
    """The user's own instructions, in place of ours."""
    max_steps: int = MAX_STEPS
    unread: str = ""
    """The notice of what the paper's text lacks, ready to follow a message."""
    categories: OwnCategories = ()

    def told(self, name: str) -> str:
        """The task, for which `name` is our prompt."""
        return told_categories(self.task or prompt(name), self.categories)

    @property
    def checklist(self) -> type[Checklist]:
        return listing(Checklist, Item, self.categories)


def template(name: str) -> str:
    return (PROMPTS / f"{name}.txt").read_text(encoding="utf-8").strip()


def prompt(name: str, **values: object) -> str:
    return Template(template(name)).substitute(values)


def told_unread(paper: Paper, spec_version: int) -> str:
    if spec_version == 1 or not paper.unread:
        return ""
    return "\n\n" + prompt("unread", unread="\n".join(f"- {line}" for line in paper.unread))


def instructions(task: str, example: str | None = None, skill: str | None = None) -> Message:
    """The same for every paper, so that a provider's prefix cache holds it."""
    blocks = [
        task,
        example and prompt("example", example=example),
        skill and prompt("skill", skill=skill),
    ]
    return {"role": "system", "content": "\n\n".join(filter(None, blocks))}


def user(text: str) -> Message:
    return {"role": "user", "content": text}


async def gather_all(calls: Iterable[Awaitable[_Value]]) -> list[_Value]:
    """Let every call end before raising, so that none is paid for and then dropped."""
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    errors = [outcome for outcome in outcomes if isinstance(outcome, BaseException)]
    if errors:
        # What stops the run outranks a wait, and a wait outranks what fails one rubric.
        raise min(
            errors, key=lambda e: (isinstance(e, CallError), isinstance(e, RepliesPendingError))
        )
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]
