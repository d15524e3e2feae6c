"""One asset for each stage of a study, and one for the report."""

from collections.abc import Iterator

import dagster as dg

from rubric_assets.defs.checks import check_results, check_specs
from rubric_assets.defs.experiment import CANDIDATE_FILES, PAPER_FILES, Experiment
from rubric_assets.defs.instance import process_tag
from rubric_assets.defs.metadata import stage_metadata
from rubric_assets.defs.settings import Settings
from rubric_assets.errors import RubricsError
from rubric_assets.files import code_digest, digest
from rubric_assets.study.candidates import CANDIDATES
from rubric_assets.study.execution import Outcome, materialize
from rubric_assets.study.papers import PARSED_PAPERS
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.results import RESULTS, publish_study, stages_of
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Stage
from rubric_assets.study.study import Study

REPORT = "report"
STOPS_THE_STUDY = "stops_the_study"
_FILES_READ = {PARSED_PAPERS: PAPER_FILES, REFERENCES: PAPER_FILES, CANDIDATES: CANDIDATE_FILES}

Event = dg.MaterializeResult[None] | dg.AssetCheckResult


def build_assets(experiment: Experiment, study: Study) -> list[dg.AssetsDefinition | dg.AssetSpec]:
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
    stages = [_stage_asset(experiment, study, stage) for stage in stages_of(study)]
    return [*files, *stages, _report_asset(experiment)]


def code_version(study: Study, stage: Stage) -> str:
    return digest(stage.version(study))[:12]


def _stage_asset(experiment: Experiment, study: Study, stage: Stage) -> dg.AssetsDefinition:
    needs = [need.name for need in stage.needs if need.applies(study.spec)]
    needs += [_FILES_READ[stage]] if stage in _FILES_READ else []

    @dg.asset(
        key=experiment.key(stage.name),
        description=stage.description,
        group_name=experiment.group,
        deps=[experiment.key(name) for name in needs],
        partitions_def=experiment.partitions if stage.per_paper else None,
        check_specs=check_specs(experiment, stage),
        code_version=code_version(study, stage),
        kinds={"duckdb"} if stage is RESULTS else None,
        output_required=False,
    )
    def stage_asset(context: dg.AssetExecutionContext) -> Iterator[Event]:
        try:
            yield from _run_stage(experiment, stage, context)
        except (RubricsError, OSError) as error:
            raise dg.Failure(str(error), allow_retries=False) from None

    return stage_asset


def _run_stage(
    experiment: Experiment, stage: Stage, context: dg.AssetExecutionContext
) -> Iterator[Event]:
    study = experiment.open_study()
    paper = context.partition_key if stage.per_paper else WHOLE_EXPERIMENT
    if not Settings().broker_url:
        context.instance.add_run_tags(context.run.run_id, process_tag())

    def say(text: str) -> None:
        context.log.info(text)
        if experiment.say:
            experiment.say(f"{stage.name} {paper}".strip() + f": {text}")

    if blocker := study.blocker(stage, paper):
        raise RubricsError(f"`{blocker.name}` of {paper} is missing, outdated or failed a check")
    outcome = materialize(study, stage, paper, say)
    ends_the_run = outcome.stopped or (stage.strict and outcome.failures)
    # When this step ends the run, `results` is never reached; yet what was paid for must show.
    is_last = not experiment.say and (ends_the_run or study.failed_a_check(stage, paper))
    if is_last and stage is not RESULTS:
        materialize(study, RESULTS, WHOLE_EXPERIMENT, say)
    if is_last or stage is RESULTS:
        publish_study(study, say)
    if ends_the_run:
        raise _failure(outcome)
    yield dg.MaterializeResult(
        asset_key=experiment.key(stage.name),
        metadata=stage_metadata(study, stage, paper, outcome),
        data_version=dg.DataVersion(digest([c.content for c in study.stored(stage, paper)])),
        check_results=check_results(outcome),
    )


def _failure(outcome: Outcome) -> dg.Failure:
    message = str(outcome.stopped or "\n".join(failure.message for failure in outcome.failures))
    return dg.Failure(message, {STOPS_THE_STUDY: bool(outcome.stopped)}, allow_retries=False)


def _report_asset(experiment: Experiment) -> dg.AssetsDefinition:
    # Browsers do not follow a link to a file from a web page, so `rubrics ui` serves the reports.
    served = Settings().reports_url
    url = f"{served}/{experiment.name}.html"
    link = {"open": dg.MetadataValue.url(url)} if served else {}

    @dg.asset(
        key=experiment.key(REPORT),
        description=(f"[Open the report]({url}): " if served else "The report: ")
        + "one HTML file with the answer, the tables, the charts and every verdict.",
        group_name=experiment.group,
        deps=[experiment.key(RESULTS.name)],
        code_version=code_digest("report")[:12],
        metadata=link,
    )
    def report() -> dg.MaterializeResult[None]:
        from rubric_assets.report.build import write_report

        project = experiment.open_study().project
        try:
            path = write_report(project.database, experiment.name, project.report(experiment.name))
        except (RubricsError, OSError) as error:
            raise dg.Failure(str(error), allow_retries=False) from None
        return dg.MaterializeResult(metadata={"file": dg.MetadataValue.path(path), **link})

    return report
