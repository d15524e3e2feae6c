"""Reading a rubric from a file in any format."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import read_text
from rubric_assets.rubric import documents, fields, sheets, tabular
from rubric_assets.rubric.columns import settle_columns
from rubric_assets.rubric.entries import build_rubric, label_warning, walk
from rubric_assets.rubric.examples import choose_rows
from rubric_assets.rubric.fields import Account, Entry, Parsed, as_text
from rubric_assets.rubric.grades import Grades, read_grades
from rubric_assets.rubric.markdown_weights import with_stated_weights
from rubric_assets.rubric.model import Rubric, Verdict
from rubric_assets.rubric.nesting import nested
from rubric_assets.rubric.outline import only_criteria
from rubric_assets.rubric.own_categories import PLANNING, OwnCategories
from rubric_assets.rubric.validation import MAX_MB, check_size

_JSON, _YAML = (".json", ".jsonl", ".ndjson"), (".yaml", ".yml")
_TABLES, _MARKDOWN = (".csv", ".tsv", *tabular.WORKBOOKS), (".md", ".markdown")
SUFFIXES = (*_JSON, *_YAML, *_TABLES, *_MARKDOWN, ".txt")
MAX_TYPED_MB = 10
"""For YAML, Markdown and plain text, whose parsers are slow."""
_LIST_ITEM = re.compile(r"\s*([-*+•]|\d+[.)])\s")


def read_rubric(path: Path, categories: OwnCategories = PLANNING) -> Rubric:
    """`data.jsonl#ID` names one example of a data set, and `book.xlsx#NAME` one sheet."""
    return _read_and_warn(path, categories)[0]


def read_with_grades(path: Path, categories: OwnCategories = PLANNING) -> tuple[Rubric, Grades]:
    rubric, parsed = _read_and_warn(path, categories)
    return rubric, read_grades(parsed, rubric, str(path))


def read_with_verdicts(
    path: Path, categories: OwnCategories = PLANNING
) -> tuple[Rubric, dict[str, Verdict]]:
    """The verdicts are empty when the file is not graded."""
    rubric, grades = read_with_grades(path, categories)
    refuse_partial_credit(grades, path)
    return rubric, grades.verdicts


def read_graded(
    path: Path, categories: OwnCategories = PLANNING
) -> tuple[Rubric, dict[str, Verdict]]:
    rubric, verdicts = read_with_verdicts(path, categories)
    refuse_ungraded(verdicts, path)
    return rubric, verdicts


def refuse_ungraded(verdicts: dict[str, Verdict], path: Path) -> None:
    if not verdicts:
        raise InputError(
            f"{path}: the rubric is not graded; give each criterion a `verdict` of pass or fail, "
            "or run `rubrics judge`"
        )


def refuse_partial_credit(grades: Grades, path: Path) -> None:
    if grades.partial:
        raise InputError(
            f"{path}: criterion {next(iter(grades.partial))} has partial credit, which a verdict "
            "of pass, fail or error cannot hold; only `rubrics score` counts it"
        )


def excludes_errors(path: Path) -> bool:
    return parse(path).excludes_errors


def split_choice(path: Path) -> tuple[Path, str | None]:
    """The file, and what follows its `#`."""
    for mark in re.finditer("#", text := str(path)):
        file = Path(text[: mark.start()])
        if file.suffix.lower() in SUFFIXES and not path.exists():
            return file, text[mark.end() :] or None
    return path, None


def _read_and_warn(path: Path, categories: OwnCategories) -> tuple[Rubric, Parsed]:
    parsed = parse(Path(path))
    rubric = build_rubric(parsed, str(path), categories)
    for warning in filter(
        None, [*parsed.account.warnings, label_warning(parsed, rubric, categories)]
    ):
        logging.getLogger(__name__).warning("%s: %s", path, warning)
    return rubric, parsed


def parse(path: Path) -> Parsed:
    """The file's criteria and branches, with an account of how they were found."""
    where = str(path)
    parsed = _parse_format(path)
    notes = [entry for entry in parsed.entries if as_text(entry.fields.get("note_kind"))]
    entries = [entry for entry in parsed.entries if not as_text(entry.fields.get("note_kind"))]
    entries = nested(entries, where)
    every = [entry for entry, _ in walk(entries, where)]
    # A file that states its scale, or its judge's shares, was written by a program.
    if not parsed.scale and not any("share" in entry.fields for entry in every):
        settle_columns(every, parsed.account, where)
        is_data = split_choice(path)[0].suffix.lower() in (*_JSON, *_YAML)
        if parsed.account.sources.get("weight") != []:  # with no weights, nothing is a total
            entries = only_criteria(entries, parsed.account, is_data)
    return replace(parsed, entries=entries, notes=(*parsed.notes, *notes))


def _parse_format(path: Path) -> Parsed:
    where = str(path)
    file, choice = split_choice(path)
    suffix = file.suffix.lower()
    if file.is_dir():
        raise InputError(f"{where}: this is a folder; name the rubric's file")
    if suffix not in SUFFIXES:
        raise InputError(f"{where}: a rubric's file must end in one of {', '.join(SUFFIXES)}")
    if suffix in tabular.WORKBOOKS:
        account = Account()
        rows = tabular.read_table(file, where, choice, account)
        parsed = _table(choose_rows(rows, None, where), account, where)
    elif suffix in (*_JSON, *_YAML):
        load = documents.load_json if suffix in _JSON else documents.load_yaml
        parsed = documents.parse_document(load(_text(file), where), where, choice)
        if parsed.account.sources.get("weight") == []:
            parsed = with_stated_weights(parsed, where)
    else:
        parsed = _parse_text(_text(file), suffix, where)
        parsed = replace(parsed, entries=choose_rows(parsed.entries, choice, where))
    return parsed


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
        account = Account()
        return _table(tabular.csv_entries(text, where, account), account, where)
    lines = [line for line in text.split("\n") if line.strip()]
    if suffix in _MARKDOWN or all(map(_LIST_ITEM.match, lines[1:] or lines)):
        from rubric_assets.rubric.markdown import parse_markdown

        return parse_markdown(text, where)
    return with_stated_weights(documents.parse_lines(text), where, may_refuse=True)


def _table(entries: list[Entry], account: Account, where: str) -> Parsed:
    """A table of only text is unweighted. With more, a misnamed weight must not pass as that."""
    if all(entry.fields.keys() <= {*fields.TEXT, *fields.DETAIL} for entry in entries):
        entries = [Entry(entry.place, entry.fields | {"weight": 1}) for entry in entries]
        account.sources["weight"] = []
        settle_columns(entries, account, where)
        return with_stated_weights(Parsed(entries, account=account), where)
    return Parsed(entries, account=account)
