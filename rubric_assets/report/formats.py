"""A table as CSV, Markdown or LaTeX. Its text stays text in each."""

import re
from pathlib import Path

from pylatexenc.latexencode import UnicodeToLatexEncoder

from rubric_assets.report.table import Table, cell
from rubric_assets.rubric.sheets import sheet_bytes

_LATEX = UnicodeToLatexEncoder(
    replacement_latex_protection="braces-all", unknown_char_warning=False
)
_MARKDOWN_SPECIAL = re.compile(r"([\\`*_\[\]<>|&~$])")


def as_csv(table: Table) -> bytes:
    return sheet_bytes(table.rows, Path(table.name), "csv")


def as_markdown(table: Table) -> bytes:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", text)

    head, *body = ([escape(text) for text in line] for line in _grid(table))
    rule = ["---:" if column.format else "---" for column in table.shown_columns()]
    lines = [f"| {' | '.join(line)} |" for line in (head, rule, *body)]
    return "\n".join([*lines, "", escape(_caption(table)), ""]).encode()


def as_latex(table: Table) -> bytes:
    """Needs the booktabs and graphicx packages."""
    escape = _LATEX.unicode_to_latex
    # The braces stop a line's end from taking a `[` or `*` that follows as its own argument.
    head, *body = (
        " & ".join(f"{{{escape(text)}}}" for text in line) + r" \\" for line in _grid(table)
    )
    alignment = "".join("r" if column.format else "l" for column in table.shown_columns())
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escape(_caption(table))}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
        "",
    ]
    return "\n".join(lines).encode()


FORMATS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


def _grid(table: Table) -> list[list[str]]:
    columns = table.shown_columns()
    body = [[" ".join(str(cell(row, column)).split()) for column in columns] for row in table.rows]
    return [[column.title for column in columns], *body]


def _caption(table: Table) -> str:
    stop = "" if table.title.endswith("?") else "."
    return " ".join(f"{table.title}{stop} {table.note}".split())
