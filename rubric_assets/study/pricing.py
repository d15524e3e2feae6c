"""What a run would call and cost, worked out without calling a model."""

from collections.abc import Callable
from dataclasses import dataclass

from rubric_assets.ranges import Range
from rubric_assets.study.execution import preview
from rubric_assets.study.forecast import Forecast
from rubric_assets.study.judgments import unjudgeable
from rubric_assets.study.results import stages_of
from rubric_assets.study.study import Study


@dataclass(frozen=True)
class PricedStage:
    stage: str
    forecast: Forecast
    cost_usd: Range | None
    """None for a model without a price."""


@dataclass(frozen=True)
class Plan:
    stages: list[PricedStage]
    left_out: list[str]
    n_outdated: int


def plan_study(study: Study, say: Callable[[str], None]) -> Plan:
    stages, session = stages_of(study), study.session(say)
    needed = {need for stage in stages if stage.forecast for need in (*stage.ancestors, stage)}
    priced, unusable, outdated = [], [], 0
    for stage in filter(needed.__contains__, stages):
        totals: dict[str, Forecast] = {}
        for paper in study.partitions(stage):
            failures = preview(study, stage, paper)
            unusable += [] if stage.forecast else [failure.message for failure in failures]
            outdated += sum(cell.outdated for cell in study.stored(stage, paper))
            for part in stage.forecast(study, paper, session) if stage.forecast else ():
                totals[part.model] = totals.get(part.model, Forecast(part.model)) + part
        priced += [PricedStage(stage.name, f, _cost(study, f)) for f in totals.values()]
    unusable += [cause for paper in study.papers for cause in unjudgeable(study, paper)]
    return Plan(priced, unusable, outdated)


def _cost(study: Study, forecast: Forecast) -> Range | None:
    config, read, written = (
        study.spec.models[forecast.model],
        forecast.input_tokens,
        forecast.output_tokens,
    )
    low = config.cost(round(read.low), round(written.low), round(forecast.cached_tokens.low))
    high = config.cost(round(read.high), round(written.high))
    return None if low is None or high is None else Range(low, high)
