"""Reading a rubric from a file in any format."""

import re
from dataclasses import replace
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import read_text
from rubric_assets.rubric import documents, sheets, tabular
from rubric_assets.rubric.entries import build_rubric, build_verdicts
from rubric_assets.rubric.examples import choose_rows
from rubric_assets.rubric.fields import Entry, Parsed
from rubric_assets.rubric.model import Rubric, Verdict
from rubric_assets.rubric.nesting import nested
from rubric_assets.rubric.validation import MAX_MB, check_size

_JSON, _YAML = (".json", ".jsonl", ".ndjson"), (".yaml", ".yml")
_TABLES, _MARKDOWN = (".csv", ".tsv", *tabular.WORKBOOKS), (".md", ".markdown")
SUFFIXES = (*_JSON, *_YAML, *_TABLES, *_MARKDOWN, ".txt")
MAX_TYPED_MB = 10
"""For YAML, Markdown and plain text, whose parsers are slow."""
_LIST_ITEM = re.compile(r"\s*([-*+•]|\d+[.)])\s")


def read_rubric(path: Path) -> Rubric:
    """`data.jsonl#ID` names one example of a data set, and `book.xlsx#NAME` one sheet."""
    return build_rubric(_parse(Path(path)), str(path))


def read_with_verdicts(path: Path) -> tuple[Rubric, dict[str, Verdict]]:
    """The verdicts are empty when the file is not graded."""
    parsed = _parse(Path(path))
    rubric = build_rubric(parsed, str(path))
    return rubric, build_verdicts(parsed, rubric, str(path))


def read_graded(path: Path) -> tuple[Rubric, dict[str, Verdict]]:
    rubric, verdicts = read_with_verdicts(path)
    if not verdicts:
        raise InputError(
            f"{path}: the rubric is not graded; give each criterion a `verdict` of pass or fail, "
            "or run `rubrics judge`"
        )
    return rubric, verdicts


def excludes_errors(path: Path) -> bool:
    return _parse(path).excludes_errors


def split_choice(path: Path) -> tuple[Path, str | None]:
    """The file, and what follows its `#`."""
    for mark in re.finditer("#", text := str(path)):
        file = Path(text[: mark.start()])
        if file.suffix.lower() in SUFFIXES and not path.exists():
            return file, text[mark.end() :] or None
    return path, None


def _parse(path: Path) -> Parsed:
    where = str(path)
    file, choice = split_choice(path)
    suffix = file.suffix.lower()
    if file.is_dir():
        raise InputError(f"{where}: this is a folder; name the rubric's file")
    if suffix not in SUFFIXES:
        raise InputError(f"{where}: a rubric's file must end in one of {', '.join(SUFFIXES)}")
    if suffix in tabular.WORKBOOKS:
        parsed = _table(choose_rows(tabular.read_table(file, where, choice), None, where))
    elif suffix in (*_JSON, *_YAML):
        load = documents.load_json if suffix in _JSON else documents.load_yaml
        parsed = documents.parse_document(load(_text(file), where), where, choice)
    else:
        parsed = _parse_text(_text(file), suffix, where)
        parsed = replace(parsed, entries=choose_rows(parsed.entries, choice, where))
    return replace(parsed, entries=nested(parsed.entries, where))


def _text(file: Path) -> str:
    is_typed = file.suffix.lower() not in (*_JSON, *_TABLES)
    text = read_text(file, MAX_TYPED_MB if is_typed else MAX_MB)
    if is_typed:
        _check_length(text, file)
    if text.startswith("version https://git-lfs"):
        raise InputError(f"{file}: this is a Git LFS pointer, not the rubric; run `git lfs pull`")
    if "\0" in text:
        raise InputError(f"{file}: this is not a text file; save it again as UTF-8")
    if not text.strip():
        raise InputError(f"{file}: the file is empty")
    return text


def _check_length(text: str, file: Path) -> None:
    """Before a slow parser sees it."""
    if text.count("\n") > sheets.MAX_ROWS:
        raise InputError(f"{file}: the file has more than the limit of {sheets.MAX_ROWS:,} lines")
    check_size(sum(1 for line in text.split("\n") if _LIST_ITEM.match(line)), 0, str(file))


def _parse_text(text: str, suffix: str, where: str) -> Parsed:
    if suffix in _TABLES or tabular.header_strength(sheets.csv_lines(text, "\t", where)) > 1:
        return _table(tabular.csv_entries(text, where))
    lines = [line for line in text.split("\n") if line.strip()]
    if suffix in _MARKDOWN or all(map(_LIST_ITEM.match, lines[1:] or lines)):
        from rubric_assets.rubric.markdown import parse_markdown

        return parse_markdown(text, where)
    return documents.parse_lines(text)


def _table(entries: list[Entry]) -> Parsed:
    """A table of one column is unweighted. With more, a misnamed weight must not pass as that."""
    if all(len(entry.fields) == 1 for entry in entries):
        entries = [Entry(entry.place, entry.fields | {"weight": 1}) for entry in entries]
    return Parsed(entries)
