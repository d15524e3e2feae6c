"""Two people's edits of one rubric, as one rubric."""

from dataclasses import replace
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Branch, Criterion, Rubric

Fields = dict[str, Any]
"""What a reviewer can say of a row. It is empty for a deleted row."""


def _path(criterion: Criterion) -> list[Branch | Criterion]:
    return [*criterion.ancestors, criterion]


def rows_of(rubric: Rubric) -> dict[str, Fields]:
    rows: dict[str, Fields] = {}
    for criterion in with_categories(rubric).criteria:
        parent = None
        for node in _path(criterion):
            category = criterion.category if node is criterion else None
            rows[node.id] = {"text": node.text, "weight": float(node.weight)}
            rows[node.id] |= {"category": category, "parent": parent}
            parent = node.id
    return rows


def apart(base: Rubric, earlier: Rubric, later: Rubric, suffix: str) -> Rubric:
    """`later`, with `suffix` on the id of a new row where another new row took that id."""
    was, theirs = rows_of(base), rows_of(earlier)
    ids = {
        id_: id_ + suffix
        for id_, row in rows_of(later).items()
        if id_ + suffix in was or (id_ not in was and theirs.get(id_, row)["text"] != row["text"])
    }
    criteria = (
        replace(
            criterion,
            id=ids.get(criterion.id, criterion.id),
            ancestors=tuple(replace(b, id=ids.get(b.id, b.id)) for b in criterion.ancestors),
        )
        for criterion in later.criteria
    )
    return replace(later, criteria=tuple(criteria))


def merge(base: Rubric, earlier: Rubric, later: Rubric) -> tuple[Rubric, dict[str, list[str]]]:
    """`later` wins where both changed the same thing. Also returns those fields, by row."""
    was, theirs, ours = rows_of(base), rows_of(earlier), rows_of(later)
    merged, conflicts = {}, {}
    for id_ in theirs | ours | was:
        old, their, our = (rows.get(id_, {}) for rows in (was, theirs, ours))
        changed = [name for name in old | our if our.get(name) != old.get(name)]
        if changed and not (our and their):
            merged[id_] = our
            clashes = (
                [name for name in changed if their.get(name) != old.get(name)]
                if their != our
                else []
            )
        else:
            merged[id_] = their | {name: our[name] for name in changed}
            clashes = [name for name in changed if their[name] not in (old.get(name), our[name])]
        # A branch goes with its last criterion, so nobody has to agree on that.
        if clashes and ((our and their) or (our or their)["category"]):
            conflicts[id_] = clashes
    rows = theirs | ours | {id_: row for id_, row in merged.items() if row}
    sources = {c.id: c for c in (*earlier.criteria, *later.criteria)}
    parents = {row["parent"] for row in merged.values() if row}
    criteria = [
        _criterion(sources[id_], rows)
        for id_, row in merged.items()
        if row.get("category") and id_ not in parents
    ]
    evidence = {c.category: c.evidence for c in (*earlier.criteria, *later.criteria)}
    criteria = [replace(c, evidence=evidence.get(c.category)) for c in criteria]
    order = {id_: position for position, id_ in enumerate(merged)}
    criteria.sort(key=lambda c: [order[node.id] for node in _path(c)])
    return replace(later, criteria=tuple(criteria)), conflicts


def _criterion(source: Criterion, rows: dict[str, Fields]) -> Criterion:
    row, ancestors = rows[source.id], list[Branch]()
    parent = row["parent"]
    while parent is not None:
        if any(branch.id == parent for branch in ancestors):
            raise InputError(f"with another reviewer's edits, the branch {parent} lies in itself")
        ancestors.insert(0, Branch(parent, rows[parent]["text"], rows[parent]["weight"]))
        parent = rows[parent]["parent"]
    edited = {name: row[name] for name in ("text", "weight", "category")}
    inferred = source.category_inferred and source.category == row["category"]
    return replace(source, **edited, category_inferred=inferred, ancestors=tuple(ancestors))
