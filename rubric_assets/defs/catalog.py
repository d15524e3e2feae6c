"""All of a project's specs as one set of Dagster definitions."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import dagster as dg

from rubric_assets.defs.assets import build_assets
from rubric_assets.defs.automation import build_automation
from rubric_assets.defs.experiment import Experiment
from rubric_assets.errors import InputError, RubricsError
from rubric_assets.project import Project
from rubric_assets.spec.loading import read_spec_file, spec_paths
from rubric_assets.study.publishing import spec_of
from rubric_assets.study.study import Study
from rubric_assets.warehouse.store import ResultStore


def open_study(project: Project, path: Path) -> Study:
    return Study(read_spec_file(path), project)


def known_specs(project: Project) -> list[Path]:
    """Those that have results, first, as their names are taken; then the others in `specs/`."""
    have_run = filter(None, (spec_of(project, store) for store in ResultStore.all(project)))
    return list(dict.fromkeys([*have_run, *(path.resolve() for path in spec_paths(project.specs))]))


def load_experiments(project: Project) -> Iterator[tuple[Path, Experiment | RubricsError]]:
    taken: dict[str, Path] = {}
    for path in known_specs(project):
        try:
            name = read_spec_file(path).spec.name
            experiment = Experiment(name, partial(open_study, project, path))
            if taken.setdefault(experiment.group, path) != path:
                raise InputError(f"{path}: {taken[experiment.group]} has the name '{name}' too")
            yield path, experiment
        except RubricsError as error:
            yield path, error


def build_definitions(project: Project, executor: dg.ExecutorDefinition) -> dg.Definitions:
    parts, broken = [], {}
    for path, experiment in load_experiments(project):
        try:
            if isinstance(experiment, RubricsError):
                raise experiment
            study = experiment.open_study()
            parts += [build_assets(experiment, study), build_automation(experiment, study)]
        except (RubricsError, dg.DagsterInvalidDefinitionError) as error:
            broken[re.sub(r"\W", "_", path.name, flags=re.ASCII)] = str(error)
    notices = [_notice(name, message) for name, message in broken.items()]
    return dg.Definitions.merge(*parts, dg.Definitions(notices, executor=executor))


def _notice(name: str, message: str) -> dg.AssetSpec:
    as_code = "\n".join(f"    {line}" for line in message.splitlines())
    group, advice = "specs_to_fix", "This spec did not load. Fix it and save"
    if all("does not exist" in line for line in message.splitlines()):
        group = "specs_without_data"
        advice = (
            "This spec waits for its files. `rubrics add` brings your papers and repositories, and "
            "`rubrics download paperbench` the study's papers"
        )
    return dg.AssetSpec(
        [group, name],
        group_name=group,
        description=f"{advice}; `rubrics ui` then reloads it (elsewhere, press Reload "
        f"definitions).\n\n{as_code}",
        metadata={"problem": dg.MetadataValue.text(message)},
    )
