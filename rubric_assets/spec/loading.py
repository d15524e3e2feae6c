"""Reading a spec file. Every problem is reported with its line."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import yaml
from pydantic import ValidationError

from rubric_assets.errors import InputError
from rubric_assets.files import digest, read_text
from rubric_assets.spec.model import Spec
from rubric_assets.spec.problems import Place, Problem, meaning_problems, shape_problems

SIZE_LIMIT_MB = 1
DEPTH_LIMIT = 20
VALUE_LIMIT = 50_000  # counted with aliases expanded


@dataclass(frozen=True)
class SpecFile:
    path: Path
    text: str
    spec: Spec

    @property
    def digest(self) -> str:
        return digest(self.text)


def load_spec(path: Path) -> Spec:
    return read_spec_file(path).spec


def read_spec_file(path: Path) -> SpecFile:
    text = read_text(path, SIZE_LIMIT_MB)
    fields, lines = _parse(path, text)
    try:
        spec = Spec.model_validate(fields, context={"folder": path.resolve().parent})
    except ValidationError as error:
        raise InputError(_report(path, lines, shape_problems(error))) from None
    if problems := list(meaning_problems(spec)):
        raise InputError(_report(path, lines, problems))
    return SpecFile(path.resolve(), text, spec)


def declared_name(path: Path) -> str | None:
    """Even of a spec that has other faults."""
    with suppress(InputError):
        fields, _ = _parse(path, read_text(path, SIZE_LIMIT_MB))
        items = fields.items() if isinstance(fields, dict) else ()
        return next((str(value) for key, value in items if str(key).lower() == "name"), None)
    return None


def spec_paths(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.glob("[!.]*")
        if path.suffix.lower() in (".yaml", ".yml") and path.is_file()
    )


def _parse(path: Path, text: str) -> tuple[object, dict[Place, int]]:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if root is None:
            raise InputError(f"{path}:1: the file is empty; `rubrics init` writes example specs")
        lines: dict[Place, int] = {(): root.start_mark.line + 1}
        _index_lines(path, root, (), lines)
        return yaml.safe_load(text), lines
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: not valid YAML: {_syntax_advice(error)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {DEPTH_LIMIT}") from None


def _syntax_advice(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or ""
    if "'\\t'" in problem:
        return "a tab; indent with spaces"
    if "escape" in problem:
        return f"{problem}; write a path with / or in single quotes"
    if error.context and error.context_mark:
        return f"{problem}, {error.context} from line {error.context_mark.line + 1}"
    return problem


def _index_lines(path: Path, node: yaml.Node, place: Place, lines: dict[Place, int]) -> None:
    if len(place) > DEPTH_LIMIT or len(lines) > VALUE_LIMIT:
        raise InputError(
            f"{path}:{node.start_mark.line + 1}: beyond the limits of {DEPTH_LIMIT} levels "
            f"and {VALUE_LIMIT:,} values"
        )
    children: list[tuple[str | int, yaml.Node, yaml.Node]] = []
    if isinstance(node, yaml.MappingNode):
        children = [(str(key.value).lower(), key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        children = [(position, item, item) for position, item in enumerate(node.value)]
    for name, start, value in children:
        line = start.start_mark.line + 1
        if (*place, name) in lines:
            first = lines[(*place, name)]
            raise InputError(f"{path}:{line}: `{name}` is already set on line {first}; keep one")
        lines[(*place, name)] = line
        _index_lines(path, value, (*place, name), lines)


def _report(path: Path, lines: dict[Place, int], problems: Iterable[Problem]) -> str:
    located = []
    for problem in problems:
        # Pydantic's places also name the members of a union, which the file does not.
        known: Place = ()
        for part in problem.place:
            deeper = (*known, part.lower() if isinstance(part, str) else part)
            known = deeper if deeper in lines else known
        keys = problem.place if "is missing" in problem.message else known
        where = ".".join(part for part in keys if isinstance(part, str)) or "spec"
        located.append((lines[known], f"{where}: {problem.message}"))
    return "\n".join(f"{path}:{line}: {text}" for line, text in sorted(set(located)))
