"""A table as CSV, Markdown or LaTeX. Its text stays text in each."""

import re
from pathlib import Path

from rubric_assets.report.latex import as_latex
from rubric_assets.report.table import Table, cell
from rubric_assets.rubric.sheets import sheet_bytes

_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|&~$])")


def as_csv(table: Table) -> bytes:
    return sheet_bytes(table.records(), Path(table.name), "csv")


def as_markdown(table: Table) -> bytes:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", text)

    head, *body = ([escape(text) for text in line] for line in _grid(table))
    rule = ["---:" if column.format else "---" for column in table.shown_columns()]
    lines = [f"| {' | '.join(line)} |" for line in (head, rule, *body)]
    return "\n".join([*lines, "", escape(table.caption), ""]).encode()


FORMATS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def _grid(table: Table) -> list[list[str]]:
    columns = table.shown_columns()
    body = [[" ".join(str(cell(row, column)).split()) for column in columns] for row in table.rows]
    return [[column.title for column in columns], *body]
