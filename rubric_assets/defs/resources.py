"""The study that a run's steps share. However the run ends, what it stored is published."""

from collections.abc import Iterator
from dataclasses import fields

import dagster as dg

from rubric_assets.defs.experiment import REPORT, Experiment
from rubric_assets.study.publishing import is_published, is_reported, publish_study, report_study
from rubric_assets.study.results import RESULTS
from rubric_assets.study.study import RunMode, Study


def study_resource(experiment: Experiment) -> dg.ResourceDefinition:
    flags = {flag.name: dg.Field(bool, False) for flag in fields(RunMode)}

    @dg.resource(config_schema=flags, description="Its config is the flags of `rubrics run`.")
    def study(context: dg.InitResourceContext) -> Iterator[Study]:
        opened = experiment.open_study()
        opened.mode = RunMode(**context.resource_config)
        try:
            yield opened
        finally:
            if not experiment.say:
                _publish_what_is_left(experiment, context)

    return study


def _publish_what_is_left(experiment: Experiment, context: dg.InitResourceContext) -> None:
    """Dagster never reaches `results` past one paper that failed, nor in a run that was stopped."""
    study = experiment.open_study()
    if is_published(study) and is_reported(study):
        return
    assert context.log and context.instance
    publish_study(study, context.log.info)
    report_study(study)
    for asset in (RESULTS.name, REPORT):
        about = f"Published at the end of run {context.run and context.run.run_id}."
        event = dg.AssetMaterialization(experiment.key(asset), about)
        context.instance.report_runless_asset_event(event)
