"""One rubric against a reference."""

from typing import Any

from rubric_assets.covering.asking import METRIC_OF, covering_method, read_coverage
from rubric_assets.embedding import open_embedder
from rubric_assets.llm.config import ModelConfig
from rubric_assets.measures import measure
from rubric_assets.measures.lexical import Wording
from rubric_assets.measures.semantic import Matching
from rubric_assets.rubric.model import Rubric
from rubric_assets.tasks.models import OpenSession


def by_wording(
    rubric: Rubric, reference: Rubric, threshold: float, embedding: str
) -> dict[str, Any]:
    embedder = open_embedder(embedding)
    matching = Matching(rubric, reference, embedder)
    measured = measure("words", Wording(rubric, reference))
    measured |= measure("cosines", matching.overlap(threshold))
    return {
        **{name: value if isinstance(value, float) else None for name, value in measured.items()},
        "threshold": threshold,
        "embedding": embedder.name,
        "n_criteria": len(rubric.criteria),
        "n_reference": len(reference.criteria),
        "matches": [vars(match) for match in matching.matches(threshold)],
    }


async def by_reading(
    rubric: Rubric, reference: Rubric, config: ModelConfig, size: int, open_session: OpenSession
) -> dict[str, Any]:
    async with open_session() as session:
        model = session.model(config, stage="compare", paper=None)
        coverage = await read_coverage(rubric, reference, model, size)
    figures: dict[str, float] = {}
    for side, metric in METRIC_OF.items():
        share = coverage.share(side)
        figures |= {metric: share.value, f"{metric}_low": share.low, f"{metric}_high": share.high}
    sides = {"rubric": rubric, "reference": reference}
    criteria = {(side, c.id): c for side, read in sides.items() for c in read.criteria}
    readings = [
        {
            "side": each.side,
            **vars(each.drawn),
            "text": criteria[each.side, each.drawn.criterion_id].text,
            "noticed": each.noticed,
            "counterpart_ids": list(each.counterpart_ids),
            "reasoning": each.reasoning,
            "saw_all": each.saw_all,
            "call_ids": list(each.call_ids),
        }
        for each in coverage.noticings
    ]
    return {**figures, "reader": config.model, "method": covering_method(), "readings": readings}
