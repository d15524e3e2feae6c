"""Reading a rubric from a file in any format."""

from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import read_text
from rubric_assets.rubric import documents
from rubric_assets.rubric.entries import Parsed, build_rubric, build_verdicts
from rubric_assets.rubric.model import Rubric, Verdict

MAX_MB = 100


def read_rubric(path: Path) -> Rubric:
    return build_rubric(_parse(Path(path)), str(path))


def read_graded(path: Path) -> tuple[Rubric, dict[str, Verdict]]:
    parsed = _parse(Path(path))
    rubric = build_rubric(parsed, str(path))
    verdicts = build_verdicts(parsed, rubric, str(path))
    if not verdicts:
        raise InputError(f"{path}: the rubric is not graded")
    return rubric, verdicts


def _parse(path: Path) -> Parsed:
    load = documents.load_yaml if path.suffix in (".yaml", ".yml") else documents.load_json
    return documents.parse_document(load(read_text(path, MAX_MB), str(path)), str(path))
