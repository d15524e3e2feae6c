"""A stage's Great Expectations suites as asset checks."""

import dagster as dg

from rubric_assets.defs.experiment import Experiment
from rubric_assets.study.execution import Outcome
from rubric_assets.study.stage import Stage

_NO_FAILED_CELLS = "no_failed_cells"


def check_specs(experiment: Experiment, stage: Stage) -> list[dg.AssetCheckSpec]:
    declared = [
        *((check.name, check.description, check.blocking) for check in stage.checks),
        (_NO_FAILED_CELLS, "All the work was done. What failed does not hold up the rest.", False),
    ]
    return [
        dg.AssetCheckSpec(
            name,
            asset=experiment.key(stage.name),
            description=description,
            blocking=blocking,
            partitions_def=experiment.partitions if stage.per_paper else None,
        )
        for name, description, blocking in declared
    ]


def check_results(outcome: Outcome) -> list[dg.AssetCheckResult]:
    suites = [
        dg.AssetCheckResult(
            check_name=row.check_name,
            passed=row.passed,
            severity=dg.AssetCheckSeverity.ERROR if row.blocking else dg.AssetCheckSeverity.WARN,
            metadata={"rows": row.n_rows, "unexpected": row.n_unexpected, "where": row.detail},
        )
        for row in outcome.checks
    ]
    causes = {failure.key: dg.MetadataValue.text(failure.message) for failure in outcome.failures}
    return [
        *suites,
        dg.AssetCheckResult(check_name=_NO_FAILED_CELLS, passed=not causes, metadata=causes),
    ]
