"""Where the runs of `rubrics run` take place. This module has them in the command's process."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import dagster as dg

from rubric_assets.defs.assets import build_assets
from rubric_assets.defs.experiment import Experiment
from rubric_assets.defs.instance import process_tag

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}

RunResult = dg.ExecuteInProcessResult | dg.JobExecutionResult


@dataclass(frozen=True)
class Order:
    """One Dagster run."""

    assets: tuple[str, ...]
    paper: str


class Launcher(Protocol):
    def launch(self, orders: Iterable[Order]) -> Iterator[tuple[Order, RunResult]]:
        """Takes an order only when it can start, so that a result can cancel those to come."""


class InProcess:
    def __init__(self, experiment: Experiment, instance: dg.DagsterInstance) -> None:
        self._experiment, self._instance = experiment, instance
        self._assets = build_assets(experiment, experiment.open_study())

    def launch(self, orders: Iterable[Order]) -> Iterator[tuple[Order, RunResult]]:
        for order in orders:
            result = dg.materialize(
                self._assets,
                selection=[self._experiment.key(name) for name in order.assets],
                partition_key=order.paper or None,
                instance=self._instance,
                run_config=QUIET,
                # The list of runs shows no target for a run that was made in process.
                tags={"assets": f"{self._experiment.name}: {', '.join(order.assets)}"}
                | process_tag(),
                raise_on_error=False,
            )
            yield order, result
