"""A rubric in our own format, as nested entries for JSON and YAML or as rows for a sheet."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from rubric_assets.rubric import fields
from rubric_assets.rubric.documents import FORMAT_VERSION
from rubric_assets.rubric.fields import plain_number
from rubric_assets.rubric.model import Criterion, Rubric, Verdict
from rubric_assets.rubric.tree import Node, roots

_COLUMNS = (
    *("id", "parent", "text", "importance", "points", "weight"),
    *("category", fields.EVIDENCE, "category_inferred", "tags"),
    *("verdict", "finding", "reasoning", "citations"),
    *("note_kind", *fields.NOTE_WORDS[1:]),
)
Extras = Mapping[str, Mapping[str, Any]]
"""More fields of criteria, by their ids."""


def native_document(
    rubric: Rubric, verdicts: Mapping[str, Verdict], extras: Extras | None = None
) -> dict[str, Any]:
    weight_field = rubric.scale if rubric.scale in ("importance", "points") else "weight"
    criteria = [_entry(node, weight_field, verdicts, extras or {}) for node in roots(rubric)]
    document = {"version": FORMAT_VERSION, "scale": rubric.scale, "criteria": criteria}
    return document | notes_field(rubric)


def native_rows(
    rubric: Rubric, verdicts: Mapping[str, Verdict], extras: Extras | None = None
) -> list[dict[str, Any]]:
    """Rows with the same columns. A tree's branches are rows too, named by `parent`.

    With `extras`, the notes follow as rows.
    """
    document = native_document(rubric, verdicts, extras)
    rows = list(_rows(document["criteria"], None))
    if extras is not None:
        rows += [note | {"note_kind": note["kind"]} for note in document.get("notes", ())]
    used = {"category"} | {name for row in rows for name in row if row[name] is not None}
    return [{name: row.get(name) for name in _COLUMNS if name in used} for row in rows]


def notes_field(rubric: Rubric) -> dict[str, Any]:
    notes = [{k: v for k, v in vars(note).items() if v or k == "text"} for note in rubric.notes]
    return {"notes": notes} if notes else {}


def evidence_field(criterion: Criterion) -> dict[str, str]:
    return {fields.EVIDENCE: criterion.evidence} if criterion.evidence else {}


def source_fields(criterion: Criterion) -> dict[str, str]:
    has_source = criterion.quote or criterion.place
    return {"quote": criterion.quote, "place": criterion.place} if has_source else {}


def _entry(
    node: Node, weight_field: str, verdicts: Mapping[str, Verdict], extras: Extras
) -> dict[str, Any]:
    item = node.item
    entry = {"id": item.id, "text": item.text, weight_field: plain_number(item.weight)}
    if not isinstance(item, Criterion):
        return entry | {
            "children": [_entry(n, weight_field, verdicts, extras) for n in node.children]
        }
    optional = {
        "category": item.category,
        fields.EVIDENCE: item.evidence,
        "category_inferred": item.category_inferred,
        "tags": list(item.tags),
        "verdict": verdicts and verdicts.get(item.id, "error"),
    }
    return (
        entry
        | {name: value for name, value in optional.items() if value}
        | {**extras.get(item.id, {})}
    )


def _rows(entries: list[dict[str, Any]], parent: str | None) -> Iterator[dict[str, Any]]:
    for entry in entries:
        yield entry | {
            "parent": parent,
            "category_inferred": "yes" if "category_inferred" in entry else None,
            "tags": _tags_cell(entry["tags"]) if "tags" in entry else None,
        }
        yield from _rows(entry.get("children", []), entry["id"])


def _tags_cell(tags: list[str]) -> str:
    if any(";" in tag or tag != tag.strip() or tag.startswith("[") for tag in tags):
        return json.dumps(tags, ensure_ascii=False)
    return "; ".join(tags)
