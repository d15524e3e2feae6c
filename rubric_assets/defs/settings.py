"""What the command line tells Dagster's processes, through the environment."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from rubric_assets.project import Project

PROJECT_VARIABLE = "RUBRICS_PROJECT"
REPORTS_VARIABLE = "RUBRICS_REPORTS_URL"
BROKER_VARIABLE = "RUBRICS_BROKER_URL"


def _from(variable: str) -> Any:
    return field(default_factory=partial(os.environ.get, variable, ""))


@dataclass(frozen=True)
class Settings:
    project_folder: str = _from(PROJECT_VARIABLE)
    reports_url: str = _from(REPORTS_VARIABLE)
    broker_url: str = _from(BROKER_VARIABLE)
    """With it, steps run on Celery workers."""

    @property
    def project(self) -> Project:
        return Project(Path(self.project_folder).resolve())
