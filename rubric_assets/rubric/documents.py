"""Finding the entries in JSON, JSON Lines and YAML."""

import ast
import json
import re
from dataclasses import dataclass
from typing import Any

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.examples import ANSWERS, EXAMPLE_IDS, choose, choose_rows
from rubric_assets.rubric.fields import Account, Entry, Parsed, as_text, named_fields
from rubric_assets.rubric.validation import MAX_DEPTH, check_size

FORMAT_VERSION = 1
_CONTAINERS = (
    *("graded_task_tree", "judge_output", "judgments", "criteria", "rubric_items"),
    *("rubrics", "rubric", "checklist", "items"),
)
_YAML_NULL = re.compile(r"(~|null|Null|NULL|)$")
_YAML_MERGE = re.compile(r"<<$")


def load_json(text: str, where: str) -> Any:
    """One document, or the list of the documents on its lines."""
    decoder, documents, position = json.JSONDecoder(strict=False), [], 0
    try:
        while (position := _skip_space(text, position)) < len(text):
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{where}: line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}"
        ) from error
    except RecursionError as error:
        raise _too_deep(where) from error
    except ValueError as error:
        raise InputError(f"{where}: not valid JSON: {error}") from error
    return documents[0] if len(documents) == 1 else documents


def load_yaml(text: str, where: str) -> Any:
    """Every value stays text as typed, so that `no` and the id `1.10` survive."""
    import yaml

    class Loader(yaml.SafeLoader):
        yaml_implicit_resolvers = {}  # noqa: RUF012

    Loader.add_implicit_resolver("tag:yaml.org,2002:null", _YAML_NULL, ["~", "n", "N", ""])
    Loader.add_implicit_resolver("tag:yaml.org,2002:merge", _YAML_MERGE, ["<"])
    try:
        return yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{where}: {line}not valid YAML: {error.problem}") from error
    except RecursionError as error:
        raise _too_deep(where) from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{where}: not valid YAML: {error}") from error


def parse_document(document: Any, where: str, choice: str | None = None) -> Parsed:
    """`choice` picks one example of a data set, by its id or its number."""
    if _is_data_set(document) or (choice and isinstance(document, dict)):
        examples = document if isinstance(document, list) else [document]
        document, choice = choose([(_example_id(e), e) for e in examples], choice, where), None
    items, scale = _unwrap(_with_responses(document), where)
    if isinstance(items, str) and items is not document:
        return parse_lines(items)
    if not isinstance(items, list):
        raise InputError(
            f"{where}: no criteria found; expected a list of them, alone or under `criteria` "
            "or `rubrics`, or a PaperBench tree with `sub_tasks`"
        )
    if all(isinstance(item, str) for item in items):
        check_size(len(items), 0, where)
        return _unweighted([(f"item {n}", text) for n, text in enumerate(items, 1)])
    if items is document and (choice or _names_its_example(items[0])):
        rows = [Entry(f"item {n}", _as_fields(item)) for n, item in enumerate(items, 1)]
        items = [row.fields for row in choose_rows(rows, choice, where)]
    excludes_errors = isinstance(document, dict) and document.get("errors") == "exclude"
    return Parsed(_Entries(where).of(items), scale, excludes_errors, _notes(document))


def _notes(document: Any) -> tuple[Entry, ...]:
    """Ours have a kind and a text. Anybody may keep other `notes` in a file."""
    notes = document.get("notes") if isinstance(document, dict) else None
    listed = enumerate(map(_as_fields, notes if isinstance(notes, list) else ()), 1)
    return tuple(Entry(f"note {n}", note) for n, note in listed if note.keys() >= {"kind", "text"})


def _with_responses(example: Any) -> Any:
    """m42-health's HealthBench results keep the verdicts beside the rubric, printed by Python."""
    try:
        pairs = zip(example["rubrics"], ast.literal_eval(example["responses"]), strict=True)
        return example | {"rubrics": [item | said["response_dict"] for item, said in pairs]}
    except (LookupError, TypeError, ValueError, SyntaxError, RecursionError, MemoryError):
        return example


def _unwrap(document: Any, where: str) -> tuple[Any, str | None]:
    """The list of criteria inside whatever holds it, and the scale stated on the way."""
    scale = None
    for _ in range(MAX_DEPTH):
        if not isinstance(document, dict):
            break
        found = named_fields(document)
        _check_version(found, where)
        scale = as_text(found.get("scale")).lower() or scale
        if "sub_tasks" in found:
            return [document], "tree"
        if not (name := _container(found)):
            is_entry = found.keys() & fields.TEXT and found.keys() & fields.WEIGHT
            return [document] if is_entry else None, scale
        document = found[name]
    return document, scale


def parse_lines(text: str) -> Parsed:
    """One unweighted criterion a line."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return _unweighted([(f"line {number}", line) for number, line in lines if line])


def _unweighted(texts: list[tuple[str, str]]) -> Parsed:
    entries = [Entry(place, {"text": text, "weight": 1}) for place, text in texts]
    return Parsed(entries, account=Account(sources={"weight": []}))


@dataclass
class _Entries:
    """Counts as it goes, because YAML aliases can make a small file a huge tree."""

    where: str
    leaves: int = 0

    def of(self, items: list[Any], path: tuple[int, ...] = ()) -> list[Entry]:
        return [self._entry(item, (*path, number)) for number, item in enumerate(items, 1)]

    def _entry(self, item: Any, path: tuple[int, ...]) -> Entry:
        check_size(self.leaves, len(path) - 1, self.where)
        place = "item " + ".".join(map(str, path))
        if not isinstance(item, dict | str):
            raise InputError(f"{self.where}: {place} is not a criterion with a text and a weight")
        found = named_fields(item if isinstance(item, dict) else {"text": item})
        for name in ("sub_tasks", "children"):
            if found.get(name) and not isinstance(found[name], list):
                raise InputError(f"{self.where}: {place}: {name} must be a list")
        name = next((name for name in fields.CHILDREN if isinstance(found.get(name), list)), "")
        children: list[Any] = found.pop(name) if name else []
        self.leaves += not children
        return Entry(place, found, self.of(children, path))


def _container(found: dict[str, Any]) -> str | None:
    for name in _CONTAINERS:
        value = found.get(name)
        if isinstance(value, list | dict) or (name == "rubrics" and isinstance(value, str)):
            return name
    return None


def _is_data_set(document: Any) -> bool:
    """A list of examples that each hold a rubric, unlike a list of weighted branches."""
    if not (isinstance(document, list) and document and isinstance(document[0], dict)):
        return False
    first = named_fields(document[0])
    if "criteria" in first and not first.keys() & {"version", *EXAMPLE_IDS}:
        return False  # groups of one rubric's criteria
    return bool(_container(first)) and not first.keys() & {"weight", "importance", "points"}


def _example_id(example: Any) -> str:
    return as_text(Entry("", _as_fields(example)).get((*EXAMPLE_IDS, "id")))


def _names_its_example(item: Any) -> bool:
    return bool(_as_fields(item).keys() & {*EXAMPLE_IDS, *ANSWERS})


def _as_fields(item: Any) -> dict[str, Any]:
    return named_fields(item) if isinstance(item, dict) else {}


def _check_version(found: dict[str, Any], where: str) -> None:
    if "scale" in found and fields.as_number(found.get("version")) > FORMAT_VERSION:
        raise InputError(
            f"{where}: format version {found['version']} is newer than this release reads; "
            "upgrade rubric-assets"
        )


def _skip_space(text: str, position: int) -> int:
    while position < len(text) and text[position].isspace():
        position += 1
    return position


def _too_deep(where: str) -> InputError:
    return InputError(f"{where}: the file is nested deeper than the limit of {MAX_DEPTH} levels")
