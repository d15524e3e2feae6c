"""How a run ended, as `rubrics run --json` prints it."""

from dataclasses import asdict
from typing import Any

from rubric_assets.defs.launching import RunLog
from rubric_assets.llm.exchange.requests import count_open
from rubric_assets.llm.ledger import ledger_tables
from rubric_assets.study.execution import NOT_RUN
from rubric_assets.study.publishing import current_manifest
from rubric_assets.study.study import Study
from rubric_assets.warehouse.publish import is_current
from rubric_assets.warehouse.querying import query
from rubric_assets.warehouse.tables.provenance import FailureRow

_TABLES = {
    "leaderboard": "FROM leaderboard",
    "scores": "SELECT rubric_id, candidate, score, judged_share FROM (FROM scores ORDER BY ALL)",
    "notices": "SELECT kind, message FROM notices",
    "methods": "SELECT * EXCLUDE (experiment) FROM methods",
}


def summarize(study: Study, log: RunLog) -> dict[str, Any]:
    manifest, project, name = current_manifest(study), study.project, study.spec.name
    # Here a stop or a failed step says why something has not run.
    failures = [f for f in manifest.failures if f.message != NOT_RUN and not f.waiting]
    refused = {failure.message for failure in failures}
    failures += [
        FailureRow(
            paper=check.paper,
            asset=check.asset,
            key=check.paper or check.asset,
            message=f"the check {check.check_name} blocks what follows: {check.detail}",
        )
        for check in manifest.checks
        if check.blocking and not check.passed and check.detail not in refused
    ]
    failures += [
        FailureRow(paper=paper or None, asset=asset, key=paper or asset, message=cause)
        for (asset, paper), cause in sorted(log.crashes.items())
    ]
    if not (failures or log.stopped):  # Then files changed during the run.
        failures = [f for f in manifest.failures if f.message == NOT_RUN]
    published = is_current(project, ledger_tables)
    return {
        "experiment": name,
        "papers": study.papers,
        "database": project.database,
        "report": project.report(name),
        "runs": log.run_ids,
        **{
            table: query(project.database, f"{rows} WHERE experiment = ?", [name])
            if published
            else []
            for table, rows in _TABLES.items()
        },
        "waiting": [asdict(failure) for failure in manifest.failures if failure.waiting],
        "open_requests": {str(folder): count_open(folder) for folder in study.spec.exchanges},
        "outdated": sum(cell.outdated for cell in manifest.cells),
        "stopped": log.stopped,
        "failures": [asdict(failure) for failure in failures],
        "warnings": [
            f"{cell.key}{' (only with --upgrade)' * cell.outdated}: {cell.unfinished}"
            for cell in manifest.cells
            if cell.unfinished and not cell.failed
        ],
        "check_warnings": sum(not c.passed and not c.blocking for c in manifest.checks),
    }
