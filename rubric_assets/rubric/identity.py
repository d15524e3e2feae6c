"""What makes two rubrics the same."""

import json

from rubric_assets.files import digest
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Branch, Rubric


def rubric_digest(rubric: Rubric) -> str:
    """The same before and after a trip through rows."""
    return digest(
        rubric.scale,
        [
            (c.id, c.text, float(c.weight), c.category, ancestors_json(c.ancestors), c.tags)
            + ((c.quote, c.place) if c.quote else ())
            + ((c.evidence,) if c.evidence else ())
            for c in with_categories(rubric).criteria
        ],
    )


def ancestors_json(ancestors: tuple[Branch, ...]) -> str:
    branches = [{"id": b.id, "text": b.text, "weight": float(b.weight)} for b in ancestors]
    return json.dumps(branches, ensure_ascii=False)
