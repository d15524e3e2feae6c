"""`rubrics run`: the experiment's assets, materialized into the project's instance."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import dagster as dg

from rubric_assets.defs.assets import REPORT, STOPS_THE_STUDY
from rubric_assets.defs.experiment import Experiment
from rubric_assets.defs.instance import open_instance
from rubric_assets.defs.launching import InProcess, Launcher, Order, RunResult
from rubric_assets.defs.settings import Settings
from rubric_assets.errors import RubricsError
from rubric_assets.study.execution import submit_batches
from rubric_assets.study.results import PHASES, RESULTS, is_published, stages_of
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Stage
from rubric_assets.study.study import Study, ancestors
from rubric_assets.warehouse.tables.provenance import FailureRow

_NOT_SEEN = (
    "it was computed from other inputs than this command sees. Did files change meanwhile? "
    "Workers need the same release, and the same folders at the same paths"
)


@dataclass
class RunLog:
    run_ids: list[str] = field(default_factory=list)
    failed_steps: list[FailureRow] = field(default_factory=list)
    stopped: str | None = None
    """Why no further call could be made, if so."""


def run_study(study: Study, say: Callable[[str], None]) -> RunLog:
    experiment = Experiment(study.spec.name, lambda: study, say)
    if not Settings().broker_url:
        with open_instance(study.project) as instance:
            return _Runner(experiment, instance, InProcess(experiment, instance)).run()

    from rubric_assets.defs.cluster.launching import check_cluster, on_workers

    check_cluster()
    with open_instance(study.project) as instance, on_workers(study, instance, say) as workers:
        # A replay has no calls to spread, and in this process it is sure to make none.
        launcher = InProcess(experiment, instance) if study.replay.offline else workers
        return _Runner(experiment, instance, launcher).run()


class _Runner:
    def __init__(self, experiment: Experiment, instance: dg.DagsterInstance, launcher: Launcher):
        self._experiment, self._instance, self._launcher = experiment, instance, launcher
        self._study, self._say = experiment.open_study(), experiment.say or print
        self._log = RunLog()
        self._redone: set[tuple[Stage, str]] = set()
        self._broken: set[tuple[Stage, str]] = set()

    def run(self) -> RunLog:
        study = self._study
        self._experiment.sync_partitions(self._instance, study)
        for paper in study.papers:
            self._experiment.observe(self._instance, study, paper)
        for phase in PHASES:
            stages = [stage for stage in phase if stage.applies(study.spec)]
            if stages and not (self._log.stopped and any(stage.forecast for stage in stages)):
                self._run_phase(stages)
        if self._log.run_ids or not is_published(study) or not self._has_report():
            self._carry_out([Order((RESULTS.name, REPORT), WHOLE_EXPERIMENT)])
        else:
            self._say("Nothing to do: all results are current.")
        return self._log

    def _has_report(self) -> bool:
        project = self._study.project
        report = project.report(self._experiment.name)
        return report.exists() and report.stat().st_mtime >= project.database.stat().st_mtime

    def _run_phase(self, stages: Sequence[Stage]) -> None:
        for paper in self._study.partitions(stages[0]):
            if not submit_batches(self._study, stages[0], paper, self._say):
                break
        self._carry_out(self._orders(stages))

    def _orders(self, stages: Sequence[Stage]) -> Iterator[Order]:
        papers, was_stopped = self._study.partitions(stages[0]), self._log.stopped
        for position, paper in enumerate(papers, start=1):
            if self._log.stopped != was_stopped:
                return
            if due := tuple(stage.name for stage in self._due(stages, paper)):
                counted = f" for {paper} ({position}/{len(papers)})" if paper else ""
                self._say(f"{', '.join(due)}{counted}")
                yield Order(due, paper)

    def _carry_out(self, orders: Iterable[Order]) -> None:
        failed_steps = []
        for order, result in self._launcher.launch(orders):
            self._log.run_ids.append(result.run_id)
            failed_steps += self._failures(result, order.paper)
            for stage in stages_of(self._study):
                if stage.name in order.assets:
                    self._redone.add((stage, order.paper))
                    failed_steps += self._look_for_attempt(stage, order.paper, result)
        # Workers end in any order.
        self._log.failed_steps += sorted(failed_steps, key=lambda failure: failure.paper or "")

    def _look_for_attempt(self, stage: Stage, paper: str, result: RunResult) -> list[FailureRow]:
        if self._study.attempt(stage, paper):
            return []
        # A step that ended before its checks must hold back what follows, as they would.
        self._broken.add((stage, paper))
        return [_failure(stage.name, paper, _NOT_SEEN)] if result.success else []

    def _due(self, stages: Sequence[Stage], paper: str) -> list[Stage]:
        due: list[Stage] = []
        for stage in stages:
            earlier = ancestors(stage)
            follows = any(s in due or (s, paper) in self._redone for s in earlier)
            if any((s, paper) in self._broken for s in earlier):
                continue
            blocker = self._study.blocker(stage, paper)
            if (blocker is None or blocker in due) and (follows or not self._is_done(stage, paper)):
                due.append(stage)
        return due

    def _is_done(self, stage: Stage, paper: str) -> bool:
        query = dg.AssetRecordsFilter(
            self._experiment.key(stage.name), asset_partitions=[paper] if paper else None
        )
        is_stored = self._study.is_done(stage, paper)
        return is_stored and bool(self._instance.fetch_materializations(query, 1).records)

    def _failures(self, result: RunResult, paper: str) -> list[FailureRow]:
        events = result.get_step_failure_events()
        if not result.success and not events:
            ending = result.all_events[-1]
            error = getattr(ending.event_specific_data, "error", None)
            cause = error.message if error else ending.message
            raise RubricsError(f"{self._study.project.dagster_home}: Dagster failed: {cause}")
        return [failure for event in events if (failure := self._note_failure(event, paper))]

    def _note_failure(self, event: dg.DagsterEvent, paper: str) -> FailureRow | None:
        data = event.step_failure_data
        ours = data.user_failure_data
        error = data.error and (data.error.cause or data.error)
        if error and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
            raise KeyboardInterrupt
        if error and error.cls_name == "DagsterAssetCheckFailedError":
            return None  # the check's own result says more
        message = (ours and ours.description) or (error.message.strip() if error else "failed")
        if ours and (stops := ours.metadata.get(STOPS_THE_STUDY)) and stops.value:
            self._log.stopped = message
        asset = str(event.step_key).removeprefix(f"{self._experiment.group}__")
        return _failure(asset, paper, message)


def _failure(asset: str, paper: str, message: str) -> FailureRow:
    return FailureRow(paper=paper or None, asset=asset, key=paper or asset, message=message)
