"""Trees that a file lists flat: each row names its `parent`, or holds its `ancestors`."""

from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.documents import load_json
from rubric_assets.rubric.fields import Entry, as_text
from rubric_assets.rubric.validation import check_size


def nested(entries: list[Entry], where: str) -> list[Entry]:
    if any(as_text(entry.get(fields.PARENT)) for entry in entries):
        return _under_parents(entries, where)
    if entries and all(map(_is_group, entries)):
        return [_in_group(child, group) for group in entries for child in group.children]
    top: list[Entry] = []
    branches: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        siblings = top
        path: tuple[str, ...] = ()
        for ancestor in _ancestors(entry, where):
            path = (*path, as_text(ancestor.get("id")))
            if path not in branches:
                branches[path] = Entry(f"an ancestor of {entry.place}", ancestor)
                siblings.append(branches[path])
            siblings = branches[path].children
        siblings.append(entry)
    return top


def _is_group(entry: Entry) -> bool:
    """A heading above criteria, with no weight of its own."""
    is_flat = bool(entry.children) and not any(child.children for child in entry.children)
    return is_flat and not entry.fields.keys() & {*fields.WEIGHT, "requirements"}


def _in_group(entry: Entry, group: Entry) -> Entry:
    title = group.get((*fields.CATEGORY, "name", "title", *fields.TEXT))
    given = {"category": fields.as_category(title), fields.HEADINGS: [title]}
    return Entry(entry.place, given | entry.fields)


def _ancestors(entry: Entry, where: str) -> list[dict[str, Any]]:
    value = entry.fields.get("ancestors") or []
    if isinstance(value, str):
        value = load_json(value, f"{where}: {entry.place}, ancestors")
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise InputError(f"{where}: {entry.place}: ancestors must be a list of id, text and weight")
    check_size(0, len(value), where)
    return value


def _under_parents(entries: list[Entry], where: str) -> list[Entry]:
    by_id: dict[str, list[Entry]] = {}
    for entry in entries:
        by_id.setdefault(as_text(entry.get(fields.ID)), []).append(entry)
    top = []
    for entry in entries:
        parent = as_text(entry.get(fields.PARENT))
        if not parent:
            top.append(entry)
        elif len(matches := by_id.get(parent, [])) == 1:
            matches[0].children.append(entry)
        else:
            raise InputError(
                f"{where}: {entry.place}: its parent {parent!r} must be the id of one row, "
                f"but {len(matches)} rows have it"
            )
    reached = list(top)
    for entry in reached:
        reached += entry.children
    if len(reached) < len(entries):
        rooted = set(map(id, reached))
        stray = next(entry for entry in entries if id(entry) not in rooted)
        raise InputError(f"{where}: {stray.place}: its parents lead round in a circle")
    return top
