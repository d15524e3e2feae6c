"""A stage's Great Expectations suites, and how its cells ended, as asset checks."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from rubric_assets.defs.experiment import Experiment
from rubric_assets.study.execution import is_deferred
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study
from rubric_assets.warehouse.store import Attempt

_NOT_WAITING = "no_replies_awaited"


def check_specs(experiment: Experiment, study: Study, stage: Stage) -> list[dg.AssetCheckSpec]:
    specs = [_spec(experiment, stage, c.name, c.description, c.blocking) for c in stage.checks]
    about = "No request waits in an exchange folder. Answer those that do, and run again."
    return specs + [_spec(experiment, stage, _NOT_WAITING, about)] * is_deferred(study, stage)


def check_results(study: Study, stage: Stage, attempt: Attempt) -> list[dg.AssetCheckResult]:
    results = [
        dg.AssetCheckResult(
            check_name=row.check_name,
            passed=row.passed,
            severity=dg.AssetCheckSeverity.ERROR if row.blocking else dg.AssetCheckSeverity.WARN,
            description=row.detail or None,
            metadata={"rows": row.n_rows, "unexpected": row.n_unexpected, "where": row.detail},
        )
        for row in attempt.checks
    ]
    if is_deferred(study, stage):
        causes = _causes(attempt, waiting=True)
        results.append(
            dg.AssetCheckResult(
                check_name=_NOT_WAITING,
                passed=not causes,
                severity=dg.AssetCheckSeverity.WARN,
                description=f"{len(causes)} cells wait for replies." if causes else None,
                metadata=causes,
            )
        )
    return results


def cells_check(experiment: Experiment, stage: Stage) -> dg.AssetChecksDefinition:
    """A step of its own, so that it fails the run and yet holds up no other work."""
    about = "All the work was done. What failed does not hold up the rest."

    @dg.multi_asset_check(
        name=f"{experiment.group}__{stage.name}_no_failed_cells",
        specs=[_spec(experiment, stage, "no_failed_cells", about)],
    )
    def no_failed_cells(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        paper = context.partition_key if stage.per_paper else WHOLE_EXPERIMENT
        attempt = experiment.open_study().store.attempt(stage.address(paper))
        causes = _causes(attempt, waiting=False) if attempt else {}
        yield dg.AssetCheckResult(passed=not causes, metadata=causes)
        if causes:
            key, cause = next(iter(causes.items()))
            message = f"{len(causes)} cells failed. The first, {key}: {cause.text}"
            raise dg.Failure(message, allow_retries=False)

    return no_failed_cells


def _spec(
    experiment: Experiment, stage: Stage, name: str, about: str, blocking: bool = False
) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(
        name,
        asset=experiment.key(stage.name),
        description=about,
        blocking=blocking,
        partitions_def=experiment.partitions if stage.per_paper else None,
    )


def _causes(attempt: Attempt, waiting: bool) -> dict[str, Any]:
    return {
        f.key: dg.MetadataValue.text(f.message) for f in attempt.failures if f.waiting == waiting
    }
