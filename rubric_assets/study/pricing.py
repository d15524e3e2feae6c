"""What a run would call and cost, worked out without calling a model."""

from collections.abc import Callable
from dataclasses import dataclass

from rubric_assets.ranges import Range
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.execution import replay
from rubric_assets.study.forecast import Forecast
from rubric_assets.study.guidance import EXAMPLES, SKILL
from rubric_assets.study.papers import PARSED_PAPERS
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.results import stages_of
from rubric_assets.study.rubrics import RUBRICS
from rubric_assets.study.study import Study
from rubric_assets.study.trust import VARIANTS
from rubric_assets.warehouse.tables.provenance import FailureRow

_INPUTS = (PARSED_PAPERS, REFERENCES, CANDIDATES, EXAMPLES, VARIANTS)


@dataclass(frozen=True)
class PricedStage:
    stage: str
    forecast: Forecast
    cost_usd: Range | None
    """None for a model without a price."""


@dataclass(frozen=True)
class Plan:
    stages: list[PricedStage]
    unusable_inputs: list[FailureRow]


def plan_study(study: Study, say: Callable[[str], None]) -> Plan:
    unusable = []
    # Reading the inputs is free, and so is any rubric whose calls are all stored.
    for stage in (*_INPUTS, SKILL, RUBRICS):
        for paper in study.partitions(stage):
            failures = replay(study, stage, paper)
            unusable += failures if stage in _INPUTS else []
    priced, session = [], study.session(say)
    for stage in stages_of(study):
        totals: dict[str, Forecast] = {}
        for paper in study.partitions(stage):
            for forecast in stage.forecast(study, paper, session) if stage.forecast else ():
                totals[forecast.model] = (
                    totals.get(forecast.model, Forecast(forecast.model)) + forecast
                )
        priced += [PricedStage(stage.name, f, _cost(study, f)) for f in totals.values()]
    return Plan(priced, unusable)


def _cost(study: Study, forecast: Forecast) -> Range | None:
    config, read, written = (
        study.spec.models[forecast.model],
        forecast.input_tokens,
        forecast.output_tokens,
    )
    low = config.cost(round(read.low), round(written.low))
    high = config.cost(round(read.high), round(written.high))
    return None if low is None or high is None else Range(low, high)
