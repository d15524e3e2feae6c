"""Runs that nobody starts: when files change, and on a schedule."""

import json
from collections.abc import Iterator
from time import time
from typing import Any

import dagster as dg
from pydantic import BaseModel

from rubric_assets.defs.experiment import REPORT, Experiment, file_versions
from rubric_assets.defs.instance import fail_abandoned_runs
from rubric_assets.errors import RubricsError
from rubric_assets.files import digest
from rubric_assets.llm.exchange.replies import replies_signature
from rubric_assets.study.guidance import guidance_files
from rubric_assets.study.publishing import is_published
from rubric_assets.study.results import stages_of
from rubric_assets.study.study import Study

_SECONDS_BETWEEN_LOOKS = 5


class _Files(BaseModel):
    """The sensor's memory of one paper's files."""

    version: str
    since: float
    handled: bool = False


def build_automation(experiment: Experiment, study: Study) -> dg.Definitions:
    assets = [*(stage.name for stage in stages_of(study)), REPORT]
    about = "One paper from its files to the report. Only what changed is computed."
    paper_job = experiment.job("paper", assets, about)
    summary_job = experiment.job(
        "summary", assets[-2:], "Publish what is stored. It calls no model."
    )

    @dg.sensor(
        name=f"{experiment.group}_files",
        description="Keeps the partitions current and, if the spec's `watch` allows, runs changes.",
        jobs=[paper_job, summary_job],
        minimum_interval_seconds=_SECONDS_BETWEEN_LOOKS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
        try:
            yield from _look(experiment, context, paper_job.name, summary_job.name)
        except RubricsError as error:
            yield dg.SkipReason(str(error))

    schedules = (
        [_schedule(experiment, study.spec.schedule, paper_job)] if study.spec.schedule else []
    )
    return dg.Definitions(jobs=[paper_job, summary_job], sensors=[watch], schedules=schedules)


def _look(
    experiment: Experiment, context: dg.SensorEvaluationContext, paper_job: str, summary_job: str
) -> Iterator[dg.RunRequest | dg.SkipReason]:
    study, now = experiment.open_study(), time()
    fail_abandoned_runs(context.instance)
    removed = experiment.sync_partitions(context.instance, study)
    before = {paper: _Files(**seen) for paper, seen in json.loads(context.cursor or "{}").items()}
    # Opening the UI on a new project starts nothing, unless the spec asks for it.
    is_new = context.cursor is None and not study.spec.watch and study.store.manifest() is None
    watching, memory, requests = study.spec.watching, {}, []
    guidance = [study.signature(path) for path in guidance_files(study)]
    replies = [replies_signature(folder) for folder in study.spec.exchanges]
    came_back = False
    for paper in study.papers:
        version, files = digest(file_versions(study, paper), guidance, *replies), before.get(paper)
        if files is None or files.version != version:
            files = _Files(version=version, since=now, handled=is_new)
            experiment.observe(context.instance, study, paper)
        if watching and not files.handled and now - files.since >= watching.settle_seconds:
            files.handled = True
            if _is_done(study, paper):
                came_back = True
            else:
                # With the time, as files can return to a state that has had its run.
                key = f"{paper} {version} {files.since}"
                requests.append(dg.RunRequest(key, job_name=paper_job, partition_key=paper))
        memory[paper] = files.model_dump()
    has_left = removed or before.keys() - memory.keys()
    if study.store.manifest() and (has_left or (came_back and not is_published(study))):
        requests.append(dg.RunRequest(job_name=summary_job))
    context.update_cursor(json.dumps(memory))
    yield from requests
    if not requests:
        yield dg.SkipReason(_why_idle(study, memory))


def _why_idle(study: Study, memory: dict[str, dict[str, Any]]) -> str:
    if not study.spec.watching:
        return "Changes are shown as stale but not run. To run them, set `watch: true` in the spec."
    waiting = [paper for paper, files in memory.items() if not files["handled"]]
    return (
        f"Waiting for copying to end: {', '.join(waiting)}" if waiting else "Nothing has changed."
    )


def _is_done(study: Study, paper: str) -> bool:
    """The first paper's run also does what belongs to the whole experiment."""
    stages = stages_of(study)[:-1]
    return all(study.is_done(s, paper) for s in stages if s.per_paper or paper == study.papers[0])


def _schedule(experiment: Experiment, cron: str, job: Any) -> dg.ScheduleDefinition:
    @dg.schedule(
        name=f"{experiment.group}_rerun",
        description="Runs each paper that has work left: changes, failed cells and judge errors.",
        cron_schedule=cron,
        execution_timezone="UTC",
        job=job,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def rerun(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        study = experiment.open_study()
        if study.spec.schedule is None or not study.papers:
            return dg.SkipReason("The spec has no schedule any more, or no papers.")
        experiment.sync_partitions(context.instance, study)
        # With no work left, one paper's run still publishes a changed spec or a removed paper.
        papers = [paper for paper in study.papers if not _is_done(study, paper)] or study.papers[:1]
        return [dg.RunRequest(paper, partition_key=paper) for paper in papers]

    return rerun
