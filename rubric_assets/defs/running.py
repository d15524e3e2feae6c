"""`rubrics run`: the experiment's assets, materialized into the project's instance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import dagster as dg

from rubric_assets.defs.assets import REPORT, STOPS_THE_STUDY, build_assets
from rubric_assets.defs.experiment import Experiment
from rubric_assets.defs.instance import open_instance, process_tag
from rubric_assets.errors import RubricsError
from rubric_assets.study.execution import submit_batches
from rubric_assets.study.results import PHASES, RESULTS, is_published
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Stage
from rubric_assets.study.study import Study, ancestors
from rubric_assets.warehouse.tables.provenance import FailureRow

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass
class RunLog:
    run_ids: list[str] = field(default_factory=list)
    failed_steps: list[FailureRow] = field(default_factory=list)
    stopped: str | None = None
    """Why no further call could be made, if so."""


def run_study(study: Study, say: Callable[[str], None]) -> RunLog:
    with open_instance(study.project) as instance:
        return _Runner(study, instance, say).run()


class _Runner:
    def __init__(self, study: Study, instance: dg.DagsterInstance, say: Callable[[str], None]):
        self._study, self._instance, self._say = study, instance, say
        self._experiment = Experiment(study.spec.name, lambda: study, say)
        self._assets = build_assets(self._experiment, study)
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
            self._materialize([RESULTS.name, REPORT], WHOLE_EXPERIMENT)
        else:
            self._say("Nothing to do: all results are current.")
        return self._log

    def _has_report(self) -> bool:
        project = self._study.project
        report = project.report(self._experiment.name)
        return report.exists() and report.stat().st_mtime >= project.database.stat().st_mtime

    def _run_phase(self, stages: Sequence[Stage]) -> None:
        papers, was_stopped = self._study.partitions(stages[0]), self._log.stopped
        for paper in papers:
            submit_batches(self._study, stages[0], paper, self._say)
        for position, paper in enumerate(papers, start=1):
            if self._log.stopped != was_stopped:
                return
            if due := self._due(stages, paper):
                counted = f" for {paper} ({position}/{len(papers)})" if paper else ""
                self._say(f"{', '.join(stage.name for stage in due)}{counted}")
                self._materialize([stage.name for stage in due], paper)
                self._redone.update((stage, paper) for stage in due)
                # A step that ended before its checks must hold back what follows, as they would.
                self._broken.update((s, paper) for s in due if not self._study.attempt(s, paper))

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

    def _materialize(self, names: Sequence[str], paper: str) -> None:
        result = dg.materialize(
            self._assets,
            selection=[self._experiment.key(name) for name in names],
            partition_key=paper or None,
            instance=self._instance,
            run_config=_QUIET,
            tags=process_tag(),
            raise_on_error=False,
        )
        self._log.run_ids.append(result.run_id)
        failed_steps = result.get_step_failure_events()
        for event in failed_steps:
            self._note_failure(event, paper)
        if not result.success and not failed_steps:
            ending = result.all_events[-1]
            error = getattr(ending.event_specific_data, "error", None)
            cause = error.message if error else ending.message
            raise RubricsError(f"{self._study.project.dagster_home}: Dagster failed: {cause}")

    def _note_failure(self, event: dg.DagsterEvent, paper: str) -> None:
        data = event.step_failure_data
        ours = data.user_failure_data
        error = data.error and (data.error.cause or data.error)
        if error and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
            raise KeyboardInterrupt
        if error and error.cls_name == "DagsterAssetCheckFailedError":
            return  # the check's own result says more
        message = (ours and ours.description) or (error.message.strip() if error else "failed")
        if ours and (stops := ours.metadata.get(STOPS_THE_STUDY)) and stops.value:
            self._log.stopped = message
        asset = str(event.step_key).removeprefix(f"{self._experiment.group}__")
        self._log.failed_steps.append(
            FailureRow(paper=paper or None, asset=asset, key=paper or asset, message=message)
        )
