"""Dagster's entry point: the project in `RUBRICS_PROJECT`, or else the current folder."""

import dagster as dg

from rubric_assets.defs.catalog import build_definitions
from rubric_assets.defs.settings import Settings


@dg.definitions
def defs() -> dg.Definitions:
    settings = Settings()
    if settings.broker_url:
        from rubric_assets.defs.cluster.executor import cluster_executor

        return build_definitions(settings.project, cluster_executor)
    # A process for each step would import the libraries and load the models again each time.
    return build_definitions(settings.project, dg.in_process_executor)
