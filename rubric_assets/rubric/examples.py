"""Choosing one rubric in a file that holds a data set's many."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from rubric_assets.errors import InputError
from rubric_assets.rubric.fields import Entry, as_text

EXAMPLE_IDS = ("prompt_id", "sample_id", "task_id", "case_id", "rubric_id")
ANSWERS = ("candidate", "response")
_Example = TypeVar("_Example")


def choose(examples: Sequence[tuple[str, _Example]], choice: str | None, where: str) -> _Example:
    """Among (id, example) pairs: by id, or else by number from 1."""
    ids = [id_ for id_, _ in examples]
    numbers = [str(number) for number in range(1, len(examples) + 1)]
    if choice is None and len(examples) == 1:
        return examples[0][1]
    for names in (ids, numbers):
        if choice and names.count(choice) == 1:
            return examples[names.index(choice)][1]
    suggestion = ids[0] if ids[0] and ids.count(ids[0]) == 1 else 1
    raise InputError(
        f"{where}: the file holds {len(examples):,} rubric(s); name one by its id or its number, "
        f"as in {where.removesuffix(f'#{choice}')}#{suggestion}"
    )


def choose_rows(entries: list[Entry], choice: str | None, where: str) -> list[Entry]:
    """Results with one row for each criterion of each example must not be scored as one."""
    groups: defaultdict[tuple[str, ...], list[Entry]] = defaultdict(list)
    key = ("", "")
    for entry in entries:
        own = (as_text(entry.get(EXAMPLE_IDS)), as_text(entry.get(ANSWERS)))
        key = own if any(own) else key  # a sheet may name the example on its first row only
        groups[key].append(entry)
    if len(groups) == len(entries) and not choice:  # the column numbers the criteria themselves
        return entries
    return choose([(key[0], rows) for key, rows in groups.items()] or [("", [])], choice, where)
