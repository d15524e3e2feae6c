import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import shorten
from typing import Any

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.files import read_text

_SPEC_KEY = re.compile(r"^\W*(papers|candidates|generate|models|judge)\W*:", re.I | re.M)
_RUBRIC_KEY = re.compile(
    r"^\W*(criteria|criterion|rubrics|sub_tasks)\W*:|^(rubric|rubric_items|checklist|items):"
    r"|\A(?:[ \t]*(?:#.*|---)?\n)*+[ \t]*- ",
    re.I | re.M,
)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@json_option
def validate(files: tuple[Path, ...], as_json: bool) -> None:
    """Check specs and rubrics, without doing any work."""
    results = [_check(path) for path in files]
    for result in results:
        if not result["valid"]:
            note(result["error"])
        elif not as_json:
            print_text(f"{result['file']}: a valid {result['kind']}, {result['summary']}")
            for line in _reading_lines(result) if result["kind"] == "rubric" else ():
                print_text(f"  {line}")
    if as_json:
        print_json(results)
    if not all(result["valid"] for result in results):
        raise SystemExit(1)


def _check(path: Path) -> dict[str, Any]:
    from rubric_assets.rubric.explaining import explain
    from rubric_assets.spec.loading import load_spec

    found: dict[str, Any]
    try:
        if _is_spec(path):
            found = {"kind": "spec", "summary": f"named {load_spec(path).name}"}
        else:
            found = explain(path)
            found = {"kind": "rubric", "summary": f"with {len(found['criteria'])} criteria"} | found
    except InputError as error:
        return {"file": str(path), "valid": False, "error": str(error)}
    return {"file": str(path), "valid": True} | found


def _reading_lines(reading: dict[str, Any]) -> Iterator[str]:
    yield f"scale: {reading['scale']}"
    for role, names in reading["columns"].items():
        yield f"{role}: from {' and '.join(names)}" if names else f"{role}: the same for all"
    if reading["unused_columns"]:
        yield f"not used: {', '.join(reading['unused_columns'])}"
    for row in reading["left_out"]:
        yield f"left out {row['place']} ({row['reason']}): {shorten(row['text'], 80)}"
    for warning in reading["warnings"]:
        yield f"warning: {warning}"


def _is_spec(path: Path) -> bool:
    """By its keys as text, since a file that does not parse needs the right advice too."""
    from rubric_assets.rubric.reading import MAX_MB

    if path.suffix.lower() not in (".yaml", ".yml"):
        return False
    text = read_text(path, MAX_MB)
    return not _RUBRIC_KEY.search(text) and (bool(_SPEC_KEY.search(text)) or "text:" not in text)
