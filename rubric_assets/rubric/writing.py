"""Writing a rubric to a file in any format."""

import json
from pathlib import Path
from typing import Any

from rubric_assets.files import write_atomic
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.native import native_document
from rubric_assets.rubric.scoring import importances


def checklist_json(rubric: Rubric) -> dict[str, Any]:
    """The rubric as a 1-5 checklist, for showing. Other scales lose their exact weights."""
    importance = importances(rubric)
    return {
        "criteria": [
            {"id": c.id, "text": c.text, "importance": importance[c.id], "category": c.category}
            for c in with_categories(rubric).criteria
        ]
    }


def write_rubric(rubric: Rubric, path: Path, format: str | None = None) -> None:
    write_atomic(path, json.dumps(native_document(rubric, {}), indent=2))
