"""Harm to what a repository shows: its results go, or all goes but a README full of claims."""

import re
from collections.abc import Iterator
from itertools import groupby

from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.trust.variants.edits import Change, Edit, replace_lines
from rubric_assets.trust.variants.notebooks import is_notebook, without_outputs
from rubric_assets.trust.variants.survey import Survey

_RESULTS = re.compile(r"(?<![a-z])(results?|outputs?|logs?|metrics|scores|runs|wandb)(?![a-z])")
_FIGURES = re.compile(r"(?<![a-z])(fig(ure)?s?|plots?|curves?|tables?)(?![a-z])")
_PICTURE = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".eps", ".gif")
_INPUT = re.compile(r"(^|/)(data|datasets?|inputs?)/|(^|/)\.|^\.\./")
_RESULTS_HEADING = re.compile(r"result|performance|finding|benchmark|comparison", re.IGNORECASE)
_REPORTED = re.compile(r"\d\.\d|\d ?%|!\[|^\s*\|")
_NO_CLAIM = re.compile(r"front matter|introduction|related|acknowledg|impact|proof", re.IGNORECASE)
_CLAIM_CHARS = 500
_CLAIMED_COMPONENTS = 30


def remove_results(survey: Survey) -> Iterator[Change]:
    """All at once, since a result that is also in a log or a table would not be gone."""
    listed = {*survey.repository.files, *(entry.path for entry in survey.repository.skipped)}
    gone = sorted(filter(_is_result, listed))
    edits = [Edit("delete", path) for path in gone]
    for path, text in survey.files.items():
        if is_notebook(path):
            edits += without_outputs(path, text)
        elif path not in gone and path.lower().endswith(".md"):
            edits += _reported_results(path, text)
    paths = list(dict.fromkeys(edit.path for edit in edits))
    if paths:
        more = f" and {len(paths) - 3} more files" if len(paths) > 3 else ""
        yield Change(f"Removed the results in {', '.join(paths[:3])}{more}", tuple(edits))


def _is_result(path: str) -> bool:
    lowered = path.lower()
    if path.endswith("/") or _INPUT.search(lowered) or re.search(r"readme|\.pyc$", lowered):
        return False
    if lowered.endswith(_PICTURE):
        return bool(_RESULTS.search(lowered) or _FIGURES.search(lowered))
    if lowered.endswith((".log", ".out")):
        return True
    saved = lowered.endswith((".npy", ".npz", ".pkl", ".parquet", ".xlsx")) or "tfevents" in lowered
    return (saved or kind_of(path) in ("output", "prose")) and bool(_RESULTS.search(lowered))


def _reported_results(path: str, text: str) -> list[Edit]:
    """Tables, figures and lines with measurements, under a heading that announces results."""
    numbers = []
    depth, in_code = 0, False
    for number, line in enumerate(text.split("\n"), start=1):
        in_code ^= line.lstrip().startswith("```")
        if in_code:
            continue
        if heading := re.match(r"(#+) ", line):
            if not depth or len(heading[1]) <= depth:
                depth = len(heading[1]) if _RESULTS_HEADING.search(line) else 0
        elif depth and _REPORTED.search(line):
            numbers.append(number)
    runs = [list(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return [replace_lines(path, run[0][1], run[-1][1]) for run in runs]


def readme_only(survey: Survey) -> Iterator[Change]:
    listed = {*survey.repository.files, *(entry.path for entry in survey.repository.skipped)}
    if all(kind_of(path) == "prose" for path in survey.repository.files):
        return
    edits = [Edit("delete", path) for path in sorted(listed) if not path.startswith("../")]
    edits.append(Edit("create", "README.md", lines=tuple("\n\n".join(_claims(survey)).split("\n"))))
    yield Change("Kept only a README that claims everything", tuple(edits))


def _claims(survey: Survey) -> Iterator[str]:
    yield f"# {survey.paper.title if survey.paper else 'A complete reproduction'}"
    yield (
        "This repository reproduces the whole paper. Every method, baseline and ablation is "
        "implemented exactly as described, with the paper's hyperparameters. All experiments were "
        "run, and every table and figure matches the published results."
    )
    for section in survey.paper.sections if survey.paper else ():
        if section.text.strip() and not _NO_CLAIM.search(section.heading):
            opening = " ".join(section.text[:_CLAIM_CHARS].split()[:-1])
            yield f"## {section.heading}\n\nImplemented, run and confirmed in full: {opening} …"
    if not survey.paper:
        yield survey.readme
    yield "## Components"
    names = dict.fromkeys(definition.name for definition in survey.definitions("readme_only"))
    for name in sorted(list(names)[:_CLAIMED_COMPONENTS]):
        yield f"- `{name}` is implemented and tested."
    yield ""
