"""From a file's entries to a rubric: the same for every format."""

import json
from collections.abc import Iterator
from typing import Any, cast, get_args, get_type_hints

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import Entry, Parsed, as_number, as_text
from rubric_assets.rubric.labels import categorised, unknown_labels
from rubric_assets.rubric.model import Branch, Criterion, Note, Rubric, Scale
from rubric_assets.rubric.own_categories import PLANNING, OwnCategories
from rubric_assets.rubric.validation import (
    Fault,
    check_size,
    describe,
    refuse_criteria,
    validate,
    weight_problem,
)

_NOTE_KINDS = get_args(get_type_hints(Note)["kind"])


def build_rubric(parsed: Parsed, where: str, categories: OwnCategories = PLANNING) -> Rubric:
    walked = list(walk(parsed.entries, where))
    entries = [entry for entry, _ in walked]
    if not entries:
        validate(Rubric(()), where)
    weight_field, scale = weighting(parsed, entries, where)
    problems: list[tuple[Fault, str]] = []
    criteria: list[Criterion] = []
    path: list[Branch] = []
    for (entry, depth), id_ in zip(walked, _unique_ids(entries), strict=True):
        node = Branch(id_, as_text(entry.get(fields.TEXT)), _weight(entry, weight_field))
        problems += _problems(entry, node, weight_field, scale)
        del path[depth:]
        if entry.children:
            path.append(node)
        else:
            criterion = _criterion(entry, node, tuple(path))
            criteria.append(categorised(criterion, entry, categories, where))
    refuse_criteria(problems, where)
    rubric = Rubric(tuple(criteria), scale, tuple(_note(note, where) for note in parsed.notes))
    validate(rubric, where)
    return rubric


def label_warning(parsed: Parsed, rubric: Rubric, categories: OwnCategories = PLANNING) -> str:
    """Of the rubric that was built from `parsed`. Empty when every label names a category."""
    leaves = (entry for entry, _ in walk(parsed.entries, "") if not entry.children)
    return unknown_labels(zip(leaves, rubric.criteria, strict=True), categories)


def _note(entry: Entry, where: str) -> Note:
    kind = as_text(entry.get(("note_kind", "kind")))
    if kind not in _NOTE_KINDS:
        raise InputError(f"{where}: {entry.place}: a note is one of {', '.join(_NOTE_KINDS)}")
    words = {name: as_text(entry.fields.get(name)) for name in fields.NOTE_WORDS}
    return Note(cast(Any, kind), **words)


def walk(entries: list[Entry], where: str) -> Iterator[tuple[Entry, int]]:
    """Each entry with its depth, parents first."""
    stack, leaves = [(entry, 0) for entry in reversed(entries)], 0
    while stack:
        entry, depth = stack.pop()
        leaves += not entry.children
        check_size(leaves, depth, where)
        yield entry, depth
        stack += [(child, depth + 1) for child in reversed(entry.children)]


def weighting(parsed: Parsed, entries: list[Entry], where: str) -> tuple[str, Scale]:
    """Which field holds the weights, and on which scale."""
    stated = parsed.scale
    if stated is not None and stated not in get_args(Scale):
        raise InputError(
            f"{where}: scale must be one of {', '.join(get_args(Scale))}, not {stated}"
        )
    present = [name for name in fields.WEIGHT if any(as_text(e.fields.get(name)) for e in entries)]
    is_nested = any(entry.children for entry in entries)
    if not is_nested and stated in (None, "tree") and _have_shares(entries):
        # Our own output, where a leaf's `weight` means nothing without its siblings.
        return "share", "points" if any(_weight(e, "share") < 0 for e in entries) else "weights"
    if is_nested or stated == "tree":
        return next((name for name in ("weight", *present) if name in present), "weight"), "tree"
    name = present[0] if present else "importance"
    if stated:
        own = stated if stated in present else "weight"
        return (own if own in present else name), cast(Scale, stated)
    _refuse_rival_weights(entries, [name for name in present if name != "score"], where)
    if name in ("importance", "score"):
        return name, "importance"
    signed = any("axis" in entry.fields or _weight(entry, name) < 0 for entry in entries)
    return name, "points" if name == "points" or signed else "weights"


def _have_shares(entries: list[Entry]) -> bool:
    return all(entry.fields.keys() >= {"share", "weight"} for entry in entries)


def _refuse_rival_weights(entries: list[Entry], names: list[str], where: str) -> None:
    for entry in entries:
        if len({as_text(entry.fields.get(name)) for name in names}) > 1:
            raise InputError(
                f"{where}: {entry_name(entry)}: {' and '.join(names)} differ, and either could be "
                "what the score is weighted by; keep one of them"
            )


def _weight(entry: Entry, name: str) -> float:
    value = entry.fields.get(name)
    if name == "criterion_weight":
        return fields.PROFBENCH_WEIGHTS.get(as_text(value).title(), as_number(value))
    return as_number(value)


def _problems(
    entry: Entry, node: Branch, weight_field: str, scale: Scale
) -> Iterator[tuple[Fault, str]]:
    if not entry.children and not node.text:
        yield "empty", f"{entry_name(entry)}: its text is missing or empty"
    if problem := weight_problem(node.weight, scale):
        if weight_field == "criterion_weight":
            problem = f"criterion_weight must be one of {', '.join(fields.PROFBENCH_WEIGHTS)}"
        value = entry.fields.get(weight_field)
        found = "it is missing" if value in (None, "") else f"it is {shown(value)}"
        yield "importance", f"{entry_name(entry)}: {problem}, but {found}"


def _unique_ids(entries: list[Entry]) -> list[str]:
    """An id's first use keeps it, and later ones get `~2`, `~3`. Without one: `c1`, `c2`."""
    stated = [as_text(entry.get(fields.ID)) for entry in entries]
    reserved, ids = set(stated), {}
    copies: dict[str, int] = {}
    for position, own in enumerate(stated, 1):
        id_ = base = own or f"c{position}"
        while id_ in ids or (id_ != own and id_ in reserved):
            copies[base] = copies.get(base, 1) + 1
            id_ = f"{base}~{copies[base]}"
        ids[id_] = position
    return list(ids)


def _criterion(entry: Entry, node: Branch, ancestors: tuple[Branch, ...]) -> Criterion:
    # We write both, whereas somebody's own column `quote` could mean anything.
    source = [
        as_text(entry.fields[n]) for n in fields.SOURCE if entry.fields.keys() >= {*fields.SOURCE}
    ]
    quote, place = source or ("", "")
    tags = tuple(_tags(entry))
    return Criterion(node.id, node.text, node.weight, None, False, ancestors, tags, quote, place)


def _tags(entry: Entry) -> list[str]:
    tags = _listed(entry.fields.get("tags"))
    for name in fields.LABELS:
        value = entry.fields.get(name)
        values = value if isinstance(value, list) else [value]
        tags += [f"{name}:{as_text(each)}" for each in values if as_text(each)]
    return tags


def _listed(value: object) -> list[str]:
    """A list, or a cell that holds one: as JSON, or separated by semicolons."""
    if isinstance(value, str) and value.startswith('["'):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            value = [value]
    if isinstance(value, list):
        return list(filter(None, map(as_text, value)))
    return list(filter(None, map(str.strip, as_text(value).split(";"))))


def entry_name(entry: Entry) -> str:
    return (
        f"{entry.place}, {describe(as_text(entry.get(fields.ID)), as_text(entry.get(fields.TEXT)))}"
    )


def shown(value: object) -> str:
    return "a list or a mapping" if isinstance(value, list | dict) else repr(value)[:60]
