"""Tables and figures as LaTeX floats that fit a two-column paper. They need booktabs and graphicx.

TeX does not wrap a table to fit, and shrinking one makes it unreadable, so the layout is made here.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest

from pylatexenc.latexencode import UnicodeToLatexEncoder

from rubric_assets.report.table import Column, Table, cell

# In digits of \footnotesize.
_COLUMN_WIDTH, _TEXT_WIDTH, _GAP, _WIDEST_TEXT = 52, 104, 2, 26
_WIDEST_UNSPLIT = 118  # shrinking by a tenth is better than a table for the last column
_LINES_A_FLOAT = 40
_FLOATS_IN_WAITING = 8
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
# pdfLaTeX stops at a character that its fonts lack; the Unicode engines take it as it is.
_UNICODE = r"\providecommand{\unicodetext}[2]{\ifdefined\Umathchar#1\else#2\fi}"
_OWN = {"·": r"$\cdot$", "−": "$-$", '"': "''", "|": "$|$", "`": "'", "–": "--"}
_IN_EVERY_FONT = re.compile(
    "[ -~][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]?|[α-ξπρσ-ωßøØæÆłŁ—‘’“”…×±≤≥]"
)
_ENCODER = UnicodeToLatexEncoder(
    replacement_latex_protection="braces-all", unknown_char_warning=False
)

# A column's cells from the head down, each as lines.
Cells = list[list[str]]


def as_latex(table: Table) -> bytes:
    columns = table.shown_columns()
    laid = _lay_out(table, columns)
    floats: list[str] = []
    for group in _groups(laid, table.n_keys):
        alignment = "".join("r" if columns[n].format else "l" for n in group)
        titles, *cells = zip(*(laid[n] for n in group), strict=True)
        head = _lines([title[::-1] for title in titles])[::-1]  # flush with the rule below
        kind = "table" if _width([laid[n] for n in group]) <= _COLUMN_WIDTH else "table*"
        for body in _pages([_lines(row) for row in cells]):
            caption = f"{table.title} (continued)" if floats else table.caption
            label = f"{table.name}-{len(floats) + 1}" if floats else table.name
            content = [
                rf"\caption{{{escape(caption)}}}\label{{tab:{label}}}",
                r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
                _FIT,
                rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
                *(r"\toprule", *head, r"\midrule", *body, r"\bottomrule"),
                r"\end{tabular}}",
            ]
            flush = "\\clearpage\n" * (len(floats) % _FLOATS_IN_WAITING == _FLOATS_IN_WAITING - 1)
            floats.append(_float(kind, content) + flush)
    return "".join(floats).encode()


def figure_as_latex(name: str, caption: str, wide: bool) -> bytes:
    content = [
        _FIT,
        rf"\includegraphics{{{name}.pdf}}}}",
        rf"\caption{{{escape(caption)}}}\label{{fig:{name}}}",
    ]
    return _float("figure*" if wide else "figure", content).encode()


def escape(text: str) -> str:
    return "".join(map(_escaped, unicodedata.normalize("NFC", " ".join(text.split()))))


@cache
def _escaped(character: str) -> str:
    if character in _OWN:
        return _OWN[character]
    if _IN_EVERY_FONT.fullmatch(unicodedata.normalize("NFD", character)):
        encoded = str(_ENCODER.unicode_to_latex(character))
        if encoded.isascii():
            return encoded
    shown = character if character.isprintable() else ""
    return rf"\unicodetext{{{shown}}}{{[U+{ord(character):X}]}}"


def _float(kind: str, content: list[str]) -> str:
    needed = [_UNICODE] * any(r"\unicodetext" in line for line in content)
    lines = [*needed, rf"\begin{{{kind}}}[tp]", r"\centering", *content, rf"\end{{{kind}}}"]
    return "\n".join(lines) + "\n"


def _lay_out(table: Table, columns: Sequence[Column]) -> list[Cells]:
    """The roomiest layout that fits across the page, or else the tightest."""
    for stacked, widest in (
        (False, 90),
        (False, 60),
        (False, 40),
        (True, 40),
        (True, _WIDEST_TEXT),
    ):
        laid = [_cells(table, column, stacked, widest) for column in columns]
        if _width(laid) <= _TEXT_WIDTH:
            break
    return laid


def _cells(table: Table, column: Column, stacked: bool, widest: int) -> Cells:
    body = []
    for row in table.rows:
        shown = cell(row, column)
        if column.format:
            lines = list(filter(None, shown)) if stacked else [str(shown)]
            body.append([line.replace("-", "−") for line in lines])
        else:
            body.append(_wrap(shown.text, widest))
    # Wide enough for the title's longest word, which must not be broken.
    characters = max(
        int(_width([body])), min(widest, max(map(len, column.title.split()), default=1))
    )
    return [textwrap.wrap(column.title, characters) or [""], *body]


def _wrap(text: str, width: float) -> list[str]:
    if _length(text) <= width:
        return [text]
    characters = max(1, int(width * len(text) / _length(text)))
    return textwrap.wrap(text, characters, max_lines=_LINES_A_FLOAT // 2, placeholder="…") or [""]


def _length(text: str) -> float:
    return sum(map(_advance, text))


@cache
def _advance(character: str) -> float:
    if "unicodetext" in _escaped(character):
        return 9.0  # pdfLaTeX prints its code
    if character in " .,:;'[]()·fijlrt":
        return 0.65
    return 1.55 if character.isupper() or character in "mw−%" else 1.0


def _width(columns: Sequence[Cells]) -> float:
    widths = (max(_length(line) for lines in cells for line in lines) for cells in columns)
    return sum(widths) + _GAP * (len(columns) - 1)


def _groups(laid: Sequence[Cells], n_keys: int) -> Iterator[list[int]]:
    """Columns that do not fit go on in another table, after those that name the row."""
    keys = list(range(min(n_keys, len(laid))))
    group = list(keys)
    widest = _WIDEST_UNSPLIT if _width(laid) <= _WIDEST_UNSPLIT else _TEXT_WIDTH
    for n in range(len(keys), len(laid)):
        if group != keys and _width([laid[m] for m in (*group, n)]) > widest:
            yield group
            group = list(keys)
        group.append(n)
    yield group


def _lines(row: Sequence[list[str]]) -> list[str]:
    # The braces stop a line's end from taking a `[` or `*` that follows as its own argument.
    return [
        " & ".join(f"{{{escape(text)}}}" for text in line) + r" \\"
        for line in zip_longest(*row, fillvalue="")
    ]


def _pages(rows: Sequence[list[str]]) -> Iterator[list[str]]:
    page: list[str] = []
    for lines in rows:
        if page and len(page) + len(lines) > _LINES_A_FLOAT:
            yield page
            page = []
        page += [*lines[:-1], lines[-1] + "[2pt]" * (len(lines) > 1)]
    yield page
