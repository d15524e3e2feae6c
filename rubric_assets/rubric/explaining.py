"""How a rubric's file was read: which column became what, and which rows were left out."""

from pathlib import Path
from typing import Any

from rubric_assets.rubric import fields
from rubric_assets.rubric.entries import build_rubric, label_warning, walk, weighting
from rubric_assets.rubric.fields import as_text
from rubric_assets.rubric.grades import verdict_field
from rubric_assets.rubric.reading import parse
from rubric_assets.rubric.scoring import shares


def explain(path: Path) -> dict[str, Any]:
    where = str(path)
    parsed = parse(path)
    rubric, account = build_rubric(parsed, where), parsed.account
    every = [entry for entry, _ in walk(parsed.entries, where)]
    leaves = [entry for entry in every if not entry.children]
    filled = {name for entry in every for name, value in entry.fields.items() if as_text(value)}

    def first(names: tuple[str, ...]) -> str | None:
        return next((name for name in names if name in filled), None)

    roles = {
        "text": first(fields.TEXT),
        "weight": weighting(parsed, every, where)[0],
        "id": first(fields.ID),
        "parent": first(fields.PARENT),
        "category": first(fields.CATEGORY),
        "verdict": verdict_field(leaves),
        "maximum": first(("maximum",)),
    }
    share = shares(rubric)
    return {
        "scale": rubric.scale,
        "columns": {role: account.sources.get(n, [n]) for role, n in roles.items() if n},
        "unused_columns": sorted(filled - {*roles.values(), "valid_score"} - fields.CARRIED),
        "left_out": account.left_out,
        "warnings": list(filter(None, [*account.warnings, label_warning(parsed, rubric)])),
        "criteria": [
            {"place": leaf.place, "id": c.id, "text": c.text, "share": share[c.id]}
            for leaf, c in zip(leaves, rubric.criteria, strict=True)
        ],
    }
