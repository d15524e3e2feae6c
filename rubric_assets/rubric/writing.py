"""Writing a rubric to a file in any format."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic
from rubric_assets.rubric import foreign
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.grades import citations_text
from rubric_assets.rubric.model import Rubric, Verdict
from rubric_assets.rubric.native import (
    Extras,
    evidence_field,
    native_document,
    native_rows,
    notes_field,
    source_fields,
)
from rubric_assets.rubric.scoring import importances
from rubric_assets.rubric.sheets import sheet_bytes

_JSON = (".json", ".jsonl")
# The suffixes that each format can be read back from. A suffix alone means the first that has it.
FORMATS = {
    "json": _JSON,
    "yaml": (".yaml", ".yml"),
    "csv": (".csv",),
    "tsv": (".tsv",),
    "xlsx": (".xlsx",),
    "markdown": (".md", ".markdown"),
    **dict.fromkeys(("paperbench", "nlpcc", "healthbench", "researchrubrics", "profbench"), _JSON),
    "rubricbench": (".txt", *_JSON),
}
TREE_FORMATS = ("json", "yaml", "csv", "tsv", "xlsx", "markdown", "paperbench")
_DOCUMENTS: dict[str, Callable[[Rubric, Mapping[str, Verdict]], Any]] = {
    "nlpcc": foreign.nlpcc,
    "healthbench": foreign.healthbench,
    "researchrubrics": foreign.researchrubrics,
    "profbench": foreign.profbench,
    "rubricbench": lambda rubric, _: {"rubrics": foreign.rubricbench(rubric)},
}


def checklist_json(rubric: Rubric) -> dict[str, Any]:
    """The rubric as a 1-5 checklist, for showing. Other scales lose their exact weights."""
    importance = importances(rubric)
    return {
        "criteria": [
            {"id": c.id, "text": c.text, "importance": importance[c.id], "category": c.category}
            | evidence_field(c)
            | source_fields(c)
            for c in with_categories(rubric).criteria
        ]
    } | notes_field(rubric)


def format_of(path: Path, format: str | None = None) -> str:
    """The format asked for, or else the one that the suffix names."""
    fitting = [name for name, suffixes in FORMATS.items() if path.suffix.lower() in suffixes]
    if fitting and format in (None, *fitting):
        return format or fitting[0]
    allowed = FORMATS.get(format or "") or sorted({s for each in FORMATS.values() for s in each})
    raise InputError(f"{path}: the name must end in one of {', '.join(allowed)}")


def write_rubric(
    rubric: Rubric,
    path: Path,
    format: str | None = None,
    verdicts: Mapping[str, Verdict] | None = None,
    grounds: Extras | None = None,
) -> None:
    """Raise InputError rather than write weights that would give another score."""
    path = Path(path)
    format = format_of(path, format)
    extras = {c.id: {**source_fields(c), **(grounds or {}).get(c.id, {})} for c in rubric.criteria}
    for extra in extras.values():
        if "citations" in extra and format not in ("json", "yaml"):
            extra["citations"] = citations_text(extra["citations"])
    if format in ("csv", "tsv", "xlsx"):
        write_atomic(path, sheet_bytes(native_rows(rubric, verdicts or {}, extras), path, format))
        return
    try:
        text = _text(rubric, verdicts or {}, extras, format, path.suffix.lower())
    except InputError as error:
        raise InputError(f"{path}: not written: {error}") from error
    write_atomic(path, text)


def _text(
    rubric: Rubric, verdicts: Mapping[str, Verdict], extras: Extras, format: str, suffix: str
) -> str:
    if format == "markdown":
        from rubric_assets.rubric.markdown import markdown_text

        return markdown_text(native_document(rubric, verdicts, extras))
    if format == "yaml":
        import yaml

        document = native_document(rubric, verdicts, extras)
        return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
    if suffix == ".txt":
        return foreign.rubricbench(rubric) + "\n"
    indent = None if suffix == ".jsonl" else 2
    # Other tools open files in the system's encoding, where only ASCII is safe.
    with_extras = {"json": native_document, "paperbench": foreign.paperbench}.get(format)
    document = (
        with_extras(rubric, verdicts, extras)
        if with_extras
        else _DOCUMENTS[format](rubric, verdicts)
    )
    return json.dumps(document, indent=indent, ensure_ascii=format != "json") + "\n"
