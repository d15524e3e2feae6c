"""Making what the spec calls for now the current results, and all else history."""

from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from rubric_assets.errors import InputError
from rubric_assets.files import code_digest
from rubric_assets.llm.exchange.requests import withdraw
from rubric_assets.llm.ledger import ledger_tables
from rubric_assets.project import Project
from rubric_assets.spec.loading import declared_name
from rubric_assets.study.execution import NOT_RUN, Say, materialize
from rubric_assets.study.results import RESULTS, stages_of
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study
from rubric_assets.warehouse.publish import is_current, publish
from rubric_assets.warehouse.store import Address, Attempt, Manifest, ResultStore
from rubric_assets.warehouse.tables.provenance import ExperimentRow, FailureRow


def publish_study(study: Study, say: Say) -> Attempt:
    """It calls no model. Returns how the statistics ended."""
    with study.store.lock(Address(asset="", paper="")):
        study.forget_all()  # Other runs may have stored more.
        for stage in stages_of(study)[:-1]:
            for paper in study.partitions(stage):
                _derive_again(study, stage, paper, say)
        attempt = materialize(study, RESULTS, WHOLE_EXPERIMENT, say)
        study.store.save_manifest(current_manifest(study))
    publish(study.project, ledger_tables, say)
    return attempt


def _derive_again(study: Study, stage: Stage, paper: str, say: Say) -> None:
    """One paper's run publishes all, so the others' rows must follow the code and the spec too."""
    address = stage.address(paper)
    if study.store.attempt(address) and not (
        study.attempt(stage, paper) or study.blocker(stage, paper)
    ):
        with suppress(Timeout):  # Another run is at it, and will publish it.
            with study.store.lock(address).acquire(blocking=False):
                pass
            materialize(study, stage, paper, say, NOT_RUN)


def bring_up_to_date(study: Study, say: Say) -> str | None:
    """Derive the published results by today's code. Returns how they are not the spec's."""
    if not (manifest := study.store.manifest()):
        return None
    specs = (row for cell in manifest.cells for row in study.store.rows(cell, ExperimentRow))
    if any(row.spec_hash != study.spec_file.digest for row in specs):
        return (
            f"{study.spec_file.path} is not the spec that made these results: they are of "
            f"{manifest.spec_path} as it was last run. `rubrics run` brings them up to date"
        )
    if manifest.code != code_digest():
        publish_study(study, say)
        if any(failure.message == NOT_RUN for failure in current_manifest(study).failures):
            return "the results lack what has not run on the present files; run the spec again"
    elif {cell.id for cell in manifest.cells} != {c.id for c in current_manifest(study).cells}:
        return "files have changed since these results were made; run the spec again"
    return None


def report_study(study: Study) -> Path:
    from rubric_assets.report.build import write_report

    path = study.project.report(study.spec.name)
    try:
        return write_report(study.project.database, study.spec.name, path)
    except Exception:
        path.unlink(missing_ok=True)  # It shows figures that have left the database.
        raise


def is_published(study: Study) -> bool:
    return (
        study.is_done(RESULTS, WHOLE_EXPERIMENT)
        and study.store.manifest() == current_manifest(study)
        and is_current(study.project, ledger_tables)
    )


def is_reported(study: Study) -> bool:
    report, database = study.project.report(study.spec.name), study.project.database
    return report.exists() and report.stat().st_mtime >= database.stat().st_mtime


def current_manifest(study: Study) -> Manifest:
    stages, failures, checks = stages_of(study), [], []
    not_run: dict[str, FailureRow] = {}
    for stage in stages:
        for paper in study.partitions(stage):
            if attempt := study.attempt(stage, paper):
                failures += attempt.failures
                checks += attempt.checks
            elif paper not in not_run and study.pending(stage, paper):
                # The means must not lose a paper silently.
                key = paper or stage.name
                not_run[paper] = FailureRow(
                    paper=paper or None, asset=stage.name, key=key, message=NOT_RUN
                )
    path, root = study.spec_file.path, study.project.root.resolve()
    return Manifest(
        spec_path=str(path.relative_to(root) if path.is_relative_to(root) else path),
        code=code_digest(),
        cells=[cell for stage in stages for cell in study.current(stage)],
        failures=[*failures, *not_run.values()],
        checks=checks,
    )


def withdraw_unneeded_requests(study: Study, failures: list[FailureRow]) -> None:
    """Those of a removed paper, say. A stage over all papers labels its calls with any of them."""
    waiting = {
        (failure.asset, paper)
        for failure in failures
        for paper in (
            [failure.paper] if failure.paper else [*study.sources, failure.key.partition("/")[0]]
        )
    }
    for folder in study.spec.exchanges:
        withdraw(folder, study.spec.name, waiting)


def spec_of(project: Project, store: ResultStore) -> Path | None:
    """The spec that an experiment's results are of, while it is there and has that name."""
    if not (manifest := store.manifest()):
        return None
    path = (project.root / manifest.spec_path).resolve()
    # Format 1 named it in full, which in a copied project is the original's.
    is_ours = manifest.format_version > 1 or path.is_relative_to(project.root.resolve())
    return path if is_ours and declared_name(path) == store.experiment else None


def refuse_namesake(study: Study) -> None:
    owner = spec_of(study.project, study.store)
    if owner and owner != study.spec_file.path:
        raise InputError(
            f"{study.spec_file.path}: {owner} has the name '{study.spec.name}' too, and its "
            "results would be displaced. Give this spec its own `name`; stored replies serve both"
        )
