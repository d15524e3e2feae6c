"""The stage that reads the rubrics which the user brought."""

from functools import partial
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import content_digest, digest
from rubric_assets.rubric.entries import build_rubric, label_warning
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.own_categories import PLANNING, sorted_into
from rubric_assets.rubric.reading import SUFFIXES, parse, read_rubric
from rubric_assets.spec.model import NO_MODEL, Spec
from rubric_assets.study.cell import Cell, Reading, Result
from rubric_assets.study.checks import Record
from rubric_assets.study.guidance import category_choices, excluded_reason
from rubric_assets.study.rubric_checks import RUBRIC_CHECKS
from rubric_assets.study.stored_rubrics import rubric_rows
from rubric_assets.study.study import Check, Stage, Study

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
        inputs: dict[str, object] = {
            "files": [study.signature(path) for path in paths],
            "excluded": excluded,
        }
        inputs["categories"] = [study.spec.version, category_choices(study.spec)]
        read = partial(_read, study.spec, paper, name, paths, excluded)
        cells.append(Cell(f"{paper}/{name}", read, inputs))
    return cells


def _read(spec: Spec, paper: str, name: str, paths: list[Path], excluded: str | None) -> Result:
    if len(paths) > 1:
        raise InputError(f"{paths[0]} and {paths[1].name} are both rubrics of '{paper}'; keep one")
    rubric = read_rubric(paths[0], spec.known_categories)
    rubric = sorted_into(rubric, spec.own_categories, keep_stated=True)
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
    source, aliases = content_digest(*paths), []
    if spec.categories or any(criterion.evidence for criterion in rubric.criteria):
        # Its criteria are judged by other evidence, but a review of the file still applies.
        source, parsed = digest(source, category_choices(spec)), parse(paths[0])
        aliases = [rubric_digest(build_rubric(parsed, name, known)) for known in ((), PLANNING)]
    return Result(rows, Reading(rubric_digest(rubric), source, paths, aliases))


def _labels(study: Study, stage: Stage, paper: str) -> list[Record]:
    records, known = [], study.spec.known_categories
    for name, (path, *_) in rubric_files(study, paper).items():
        if study.cell(stage, paper, f"{paper}/{name}"):
            parsed = parse(path)
            warning = label_warning(parsed, build_rubric(parsed, name, known), known)
            records.append({"where": f"{paper}/{name}: {warning}", "all_known": not warning})
    return records


_KNOWN_LABELS = Check(
    "labels_are_categories",
    "Every label in a file names a built-in category or one of the spec's.",
    _labels,
    [("ExpectColumnValuesToBeInSet", {"column": "all_known", "value_set": [True]})],
    blocking=False,
)


REFERENCES = Stage(
    "references",
    "The reference rubric beside each paper, and the rubrics under `imports`.",
    _plan,
    strict=True,
    checks=(*RUBRIC_CHECKS, _KNOWN_LABELS),
    options=lambda spec: [*sorted(spec.imports), *category_choices(spec)],
)
