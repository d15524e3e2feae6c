"""`rubrics run`: the runs that "Materialize all" makes in the UI, launched without the daemon."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

import dagster as dg

from rubric_assets.defs.assets import STOPPED_TAG, build_assets
from rubric_assets.defs.experiment import REPORT, Experiment
from rubric_assets.defs.instance import open_instance, process_tag
from rubric_assets.defs.settings import Settings
from rubric_assets.errors import RubricsError
from rubric_assets.study.execution import submit_batches
from rubric_assets.study.publishing import (
    current_manifest,
    is_published,
    is_reported,
    publish_study,
    refuse_namesake,
    report_study,
    withdraw_unneeded_requests,
)
from rubric_assets.study.results import RESULTS, rounds_of
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import Attempt

_NOT_SEEN = (
    "it was computed from other inputs than this command sees. Did files change meanwhile? "
    "Workers need the same release, and the same folders at the same paths"
)

RunResult = dg.ExecuteInProcessResult | dg.JobExecutionResult
Launch = Callable[[Iterable[dg.RunRequest]], Iterator[RunResult]]
"""Takes a request only when it can start, so that a result can change those to come."""


@dataclass
class RunLog:
    run_ids: list[str] = field(default_factory=list)
    attempts: dict[tuple[str, str], Attempt] = field(default_factory=dict)
    """By asset and paper."""
    crashes: dict[tuple[str, str], str] = field(default_factory=dict)
    """The steps that ended without an attempt, and why."""
    stopped: str | None = None
    """Why no further call could be made, if so."""


def run_study(study: Study, say: Callable[[str], None]) -> RunLog:
    try:
        return _run_here_or_on_workers(study, say)
    except KeyboardInterrupt:
        publish_study(study, say)
        report_study(study)
        raise


def _run_here_or_on_workers(study: Study, say: Callable[[str], None]) -> RunLog:
    # A replay has no calls to spread, and in this process it is sure to make none.
    if not Settings().broker_url or study.mode.offline:
        with open_instance(study.project) as instance:
            return run_on(instance, study, say)

    from rubric_assets.defs.cluster.launching import check_cluster, on_workers

    check_cluster()
    with open_instance(study.project) as instance, on_workers(study, instance, say) as workers:
        return run_on(instance, study, say, workers.launch)


def run_on(
    instance: dg.DagsterInstance,
    study: Study,
    say: Callable[[str], None],
    launch: Launch | None = None,
    report: bool = True,
) -> RunLog:
    refuse_namesake(study)
    experiment, log = Experiment(study.spec.name, lambda: study, say), RunLog()
    launch = launch or _in_process(experiment, instance)
    experiment.sync_partitions(instance, study)
    experiment.observe(instance, study, *study.papers)

    def requests(stages: list[Stage]) -> Iterator[dg.RunRequest]:
        papers, names = study.partitions(stages[0]), [stage.name for stage in stages]
        for paper in () if log.stopped else papers:
            if not submit_batches(study, stages[0], paper, say):
                break
        for position, paper in enumerate(papers, start=1):
            if _is_due(experiment, instance, log, stages, paper):
                say(
                    ", ".join(names) + (f" for {paper} ({position}/{len(papers)})" if paper else "")
                )
                yield _request(experiment, log, names, paper)

    for stages in rounds_of(study):
        for result in launch(requests(stages)):
            _note(log, experiment, stages, result)
            ended = instance.get_run_by_id(result.run_id) or result.dagster_run
            log.stopped = log.stopped or ended.tags.get(STOPPED_TAG)
    if not log.run_ids and is_published(study) and (is_reported(study) or not report):
        say("Nothing to do: all results are current.")
        return log
    for result in launch(
        [_request(experiment, log, [RESULTS.name, REPORT] if report else [RESULTS.name])]
    ):
        _note(log, experiment, [RESULTS], result)
    if study.spec.exchanges and not (log.stopped or study.mode.offline):
        withdraw_unneeded_requests(study, current_manifest(study).failures)
    return log


def _request(
    experiment: Experiment, log: RunLog, assets: list[str], paper: str = ""
) -> dg.RunRequest:
    return dg.RunRequest(
        asset_selection=[experiment.key(asset) for asset in assets],
        partition_key=paper or None,
        run_config={
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            "resources": {experiment.resource_key: {"config": vars(experiment.open_study().mode)}},
        },
        # The list of runs shows no target for a run that no daemon launched.
        tags={"assets": f"{experiment.name}: {', '.join(assets)}", **process_tag()}
        | ({STOPPED_TAG: log.stopped} if log.stopped else {}),
    )


def _is_due(
    experiment: Experiment,
    instance: dg.DagsterInstance,
    log: RunLog,
    stages: list[Stage],
    paper: str,
) -> bool:
    study = experiment.open_study()
    earlier = {
        (need.name, need.address(paper).paper) for stage in stages for need in stage.ancestors
    }
    # A step that ended before its checks must hold back what follows, as they would.
    if study.blocker(stages[0], paper) or earlier & log.crashes.keys():
        return False
    if earlier & log.attempts.keys() or not all(study.is_done(stage, paper) for stage in stages):
        return True
    last = dg.AssetRecordsFilter(experiment.key(stages[-1].name), [paper] if paper else None)
    return not instance.fetch_materializations(last, 1).records


def _note(log: RunLog, experiment: Experiment, stages: list[Stage], result: RunResult) -> None:
    study, paper = experiment.open_study(), result.dagster_run.tags.get("dagster/partition", "")
    log.run_ids.append(result.run_id)
    causes = {
        str(event.step_key).removeprefix(f"{experiment.group}__"): _cause(event)
        for event in result.get_step_failure_events()
    }
    if not result.success and not causes:
        ending = result.all_events[-1]
        error = getattr(ending.event_specific_data, "error", None)
        cause = error.message if error else ending.message
        raise RubricsError(f"{study.project.dagster_home}: Dagster failed: {cause}")
    if REPORT in causes:
        log.crashes[REPORT, paper] = causes[REPORT]
    for stage in stages:
        study.forget(stage, paper)
    for stage in stages:
        attempt = study.attempt(stage, paper)
        if attempt and (
            attempt.failures or stage.name not in causes or study.failed_a_check(stage, paper)
        ):
            log.attempts[stage.name, paper] = attempt
        elif stage.name in causes or result.success:
            log.crashes[stage.name, paper] = causes.get(stage.name, _NOT_SEEN)


def _cause(event: dg.DagsterEvent) -> str:
    data = event.step_failure_data
    error = data.error and (data.error.cause or data.error)
    if error and error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
        raise KeyboardInterrupt
    ours = data.user_failure_data and data.user_failure_data.description
    return ours or (error.message.strip() if error else "failed")


def job_of(
    experiment: Experiment, assets: Iterable[str], executor: dg.ExecutorDefinition | None = None
) -> dg.JobDefinition:
    job = experiment.job("run", assets)
    definitions = build_assets(experiment, experiment.open_study())
    own = dg.Definitions(jobs=[job], executor=executor)
    return dg.Definitions.merge(definitions, own).resolve_job_def(job.name)


def assets_of(request: dg.RunRequest) -> tuple[str, ...]:
    return tuple(key.path[-1] for key in request.asset_selection or ())


def _in_process(experiment: Experiment, instance: dg.DagsterInstance) -> Launch:
    job = cache(partial(job_of, experiment))
    return lambda requests: (
        job(assets_of(request)).execute_in_process(
            request.run_config,
            instance,
            request.partition_key,
            raise_on_error=False,
            tags=request.tags,
        )
        for request in requests
    )
