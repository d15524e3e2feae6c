"""A run of `rubrics run`, described so that a worker can build the same job."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg
import yaml

from rubric_assets.defs.cluster.broker import Broker
from rubric_assets.defs.cluster.executor import cluster_executor
from rubric_assets.defs.experiment import Experiment
from rubric_assets.defs.launching import job_of
from rubric_assets.errors import InputError
from rubric_assets.project import Project
from rubric_assets.spec.loading import SpecFile
from rubric_assets.spec.model import Spec
from rubric_assets.study.study import Study


@dataclass(frozen=True)
class JobRecipe:
    project: str
    spec_path: str
    spec_text: str
    """As the command read it: an edit to the file must not change a run that is under way."""
    listener: str
    """Where the steps' progress goes."""
    assets: tuple[str, ...] = ()

    def reconstructable(self) -> Any:
        folder = str(Path(__file__).anchor)  # Dagster imports from it, so not the project's.
        return dg.build_reconstructable_job(__name__, "build_job", None, asdict(self), folder)

    def open_study(self) -> Study:
        path = Path(self.spec_path)
        if not Path(self.project).is_dir():
            raise InputError(f"{self.project}: a worker lacks this folder; mount it at this path")
        spec = Spec.model_validate(yaml.safe_load(self.spec_text), context={"folder": path.parent})
        spec_file = SpecFile(path, self.spec_text, spec)
        return Study(spec_file, Project(Path(self.project)))


def build_job(**fields: Any) -> dg.JobDefinition:
    recipe = JobRecipe(**fields)
    say = partial(Broker().say, recipe.listener)
    experiment = Experiment(recipe.open_study().spec.name, recipe.open_study, say)
    return job_of(experiment, recipe.assets, cluster_executor)
