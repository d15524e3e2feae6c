"""What makes two rubrics the same."""

import json

from rubric_assets.files import digest
from rubric_assets.rubric.categories import evidence_for, with_categories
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


def demands(rubric: Rubric) -> dict[str, str]:
    """By id, a hash of what a judge is asked. Of a weight, that is only whether it is a penalty."""
    return {
        c.id: digest(c.text, [b.text for b in c.ancestors], evidence_for(c), c.quote, c.weight < 0)[
            :16
        ]
        for c in with_categories(rubric).criteria
    }


def ancestors_json(ancestors: tuple[Branch, ...]) -> str:
    branches = [{"id": b.id, "text": b.text, "weight": float(b.weight)} for b in ancestors]
    return json.dumps(branches, ensure_ascii=False)
