"""Dagster's entry point: the project in `RUBRICS_PROJECT`, or else the current folder."""

import dagster as dg

from rubric_assets.defs.catalog import build_definitions
from rubric_assets.defs.settings import Settings


@dg.definitions
def defs() -> dg.Definitions:
    # A process for each step would import the libraries and load the models again each time.
    return build_definitions(Settings().project, dg.in_process_executor)
