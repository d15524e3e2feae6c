"""The stage that reads the rubrics which the user brought."""

from functools import partial
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import content_digest
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.reading import SUFFIXES, read_rubric
from rubric_assets.spec.model import NO_MODEL
from rubric_assets.study.cell import Cell, Reading, Result
from rubric_assets.study.guidance import excluded_reason
from rubric_assets.study.rubric_checks import RUBRIC_CHECKS
from rubric_assets.study.stored_rubrics import rubric_rows
from rubric_assets.study.study import Stage, Study

REFERENCE = "reference"


def rubric_files(study: Study, paper: str) -> dict[str, list[Path]]:
    """By the name of their row in the results. More than one file for a name is a mistake."""
    reference = study.sources[paper].reference
    files = {REFERENCE: [reference] if reference else []}
    for name, entry in study.spec.imports.items():
        files[name] = sorted(
            path
            for path in entry.path.iterdir()
            if path.stem.lower() == paper.lower() and path.suffix.lower() in SUFFIXES
        )
    return {name: paths for name, paths in files.items() if paths}


def _plan(study: Study, paper: str) -> list[Cell]:
    cells = []
    for name, paths in rubric_files(study, paper).items() if paper in study.sources else ():
        excluded = excluded_reason(study, paper)
        inputs = {"files": [study.signature(path) for path in paths], "excluded": excluded}
        cells.append(Cell(f"{paper}/{name}", partial(_read, paper, name, paths, excluded), inputs))
    return cells


def _read(paper: str, name: str, paths: list[Path], excluded: str | None) -> Result:
    if len(paths) > 1:
        raise InputError(f"{paths[0]} and {paths[1].name} are both rubrics of '{paper}'; keep one")
    rubric = read_rubric(paths[0])
    rows = rubric_rows(
        rubric,
        paper=paper,
        rubric_id=f"{paper}/{name}",
        setting=name,
        model=NO_MODEL,
        origin="reference" if name == REFERENCE else "imported",
        source=paths[0].name,
        excluded_reason=excluded,
    )
    return Result(rows, Reading(rubric_digest(rubric), content_digest(*paths), paths))


REFERENCES = Stage(
    "references",
    "The reference rubric beside each paper, and the rubrics under `imports`.",
    _plan,
    strict=True,
    checks=RUBRIC_CHECKS,
    options=lambda spec: sorted(spec.imports),
)
