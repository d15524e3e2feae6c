"""One asset for each stage of a study, and one for the report."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from rubric_assets.defs.checks import cells_check, check_results, check_specs
from rubric_assets.defs.experiment import CANDIDATE_FILES, PAPER_FILES, REPORT, Experiment
from rubric_assets.defs.instance import process_tag
from rubric_assets.defs.metadata import stage_metadata
from rubric_assets.defs.resources import study_resource
from rubric_assets.defs.settings import Settings
from rubric_assets.errors import RubricsError
from rubric_assets.files import code_digest, digest
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.execution import materialize
from rubric_assets.study.papers import PARSED_PAPERS
from rubric_assets.study.publishing import publish_study, report_study
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.results import RESULTS, stages_of
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study

STOPPED_TAG = "rubrics/stopped"
"""Why the run's further steps may call no model."""
_STOPPED_IN_TAG = "rubrics/stopped_in"
_FILES_READ = {PARSED_PAPERS: PAPER_FILES, REFERENCES: PAPER_FILES, CANDIDATES: CANDIDATE_FILES}

Event = dg.MaterializeResult[None] | dg.AssetCheckResult


def build_assets(experiment: Experiment, study: Study) -> dg.Definitions:
    folders = {PAPER_FILES: study.spec.papers.path}
    if study.spec.candidates:
        folders[CANDIDATE_FILES] = study.spec.candidates.path
    files = [
        dg.AssetSpec(
            experiment.key(name),
            description="Your files. A change here makes what was computed from them stale.",
            group_name=experiment.group,
            partitions_def=experiment.partitions,
            metadata={"folder": dg.MetadataValue.path(folder)},
        )
        for name, folder in folders.items()
    ]
    stages = stages_of(study)
    return dg.Definitions(
        assets=[
            *files,
            *(_stage_asset(experiment, study, s) for s in stages),
            _report_asset(experiment),
        ],
        asset_checks=[cells_check(experiment, stage) for stage in stages],
        resources={experiment.resource_key: study_resource(experiment)},
    )


def _stage_asset(experiment: Experiment, study: Study, stage: Stage) -> dg.AssetsDefinition:
    needs = [need.name for need in stage.needs if need.applies(study.spec)]
    needs += [_FILES_READ[stage]] if stage in _FILES_READ else []

    @dg.asset(
        key=experiment.key(stage.name),
        description=stage.description,
        group_name=experiment.group,
        deps=[experiment.key(name) for name in needs],
        partitions_def=experiment.partitions if stage.per_paper else None,
        check_specs=check_specs(experiment, study, stage),
        code_version=digest(code_digest(), stage.options(study.spec))[:12],
        kinds={"duckdb"} if stage is RESULTS else None,
        required_resource_keys={experiment.resource_key},
        output_required=False,
    )
    def stage_asset(context: dg.AssetExecutionContext) -> Iterator[Event]:
        with _without_traceback():
            yield from _run_stage(experiment, stage, context)

    return stage_asset


def _run_stage(
    experiment: Experiment, stage: Stage, context: dg.AssetExecutionContext
) -> Iterator[Event]:
    study: Study = getattr(context.resources, experiment.resource_key)
    paper = context.partition_key if stage.per_paper else WHOLE_EXPERIMENT
    instance, run_id = context.instance, context.run.run_id
    if not Settings().broker_url:
        instance.add_run_tags(run_id, process_tag())

    def say(text: str) -> None:
        context.log.info(text)
        if experiment.say:
            experiment.say(f"{stage.name} {paper}".strip() + f": {text}")

    if blocker := study.blocker(stage, paper):
        raise RubricsError(f"`{blocker.name}` of {paper} is missing, outdated or failed a check")
    if stage is RESULTS:
        attempt = publish_study(study, say)
    else:
        tags = (instance.get_run_by_id(run_id) or context.run).tags
        # "Re-execute" copies a run's tags, and must not take its stop along.
        is_ours = experiment.say or tags.get(_STOPPED_IN_TAG) == run_id
        attempt = materialize(
            study, stage, paper, say, tags.get(STOPPED_TAG, "") if is_ours else ""
        )
    if attempt.stopped:
        instance.add_run_tags(run_id, {STOPPED_TAG: attempt.stopped, _STOPPED_IN_TAG: run_id})
    if any(failure.waiting for failure in attempt.failures):
        instance.add_run_tags(run_id, {"waiting": "for replies"})
    checks = check_results(study, stage, attempt)
    if stage.strict and attempt.failures:
        yield from checks
        raise RubricsError("\n".join(failure.message for failure in attempt.failures))
    yield dg.MaterializeResult(
        asset_key=experiment.key(stage.name),
        metadata=stage_metadata(study, stage, paper, attempt),
        data_version=dg.DataVersion(digest([c.content for c in study.stored(stage, paper)])),
        check_results=checks,
    )


def _report_asset(experiment: Experiment) -> dg.AssetsDefinition:
    # Browsers do not follow a link to a file from a web page, so `rubrics ui` serves the reports.
    # The link is the definition's alone, as a stored one would outlive its port.
    served = Settings().reports_url
    url = f"{served}/{experiment.name}.html"

    @dg.asset(
        key=experiment.key(REPORT),
        description=(f"[Open the report]({url}): " if served else "The report: ")
        + "one HTML file with the answer, the tables, the charts and every verdict.",
        group_name=experiment.group,
        deps=[experiment.key(RESULTS.name)],
        code_version=code_digest()[:12],
        metadata={"open": dg.MetadataValue.url(url)} if served else {},
    )
    def report() -> dg.MaterializeResult[None]:
        with _without_traceback():
            path = report_study(experiment.open_study())
        return dg.MaterializeResult(metadata={"file": dg.MetadataValue.path(path)})

    return report


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (RubricsError, OSError) as error:
        raise dg.Failure(str(error), allow_retries=False) from None
