"""HTML: a publisher's page, arXiv's rendering, or a word processor's export."""

import re
from collections import defaultdict
from html.parser import HTMLParser

from rubric_assets.corpus.formats.headings import USUAL
from rubric_assets.corpus.formats.html_inline import around, is_formula_picture, is_hidden
from rubric_assets.corpus.formats.mathml import Formula
from rubric_assets.corpus.formats.outline import Block, Heading, Outline
from rubric_assets.corpus.formats.scripts import settled
from rubric_assets.corpus.formats.text import read_plain
from rubric_assets.corpus.formats.unread import Unread

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | {
    *("p", "div", "section", "article", "main", "header", "li", "dt", "dd", "blockquote"),
    *("figure", "figcaption", "caption", "pre", "ul", "ol", "body", "title", "hr"),
}
_IGNORED = {
    *("script", "style", "nav", "footer", "noscript", "template", "button", "select"),
    "dialog",
}
_IGNORED_CLASSES = frozenset(
    ("ltx_page_header", "ltx_page_footer", "ltx_TOC", "katex-html", "MathJax_Preview")
)
# LaTeXML sets a table inside a paragraph or a box as spans.
_TABLE_CLASSES = {"ltx_tabular": "table", "ltx_tr": "tr", "ltx_td": "td"}
_EMBEDDED = "Tables, formulas and frames that the page holds as pictures or takes from other files"
_VOID = {
    *("br", "hr", "img", "input", "link", "meta", "col", "source", "wbr", "area", "base"),
    *("embed", "track"),
}
# HTMLParser fails on a `<![` that it does not know, and is slow on comments left open.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|<!\[[^>]*>?", re.DOTALL)
_MOST_SPANNED = 50


def read_html(source: str) -> Outline:
    page = _Page(source)
    headings = [block.text for block in page.blocks if isinstance(block, Heading)]
    title = next((page.titles[key] for key in ("meta", "h1", "title") if key in page.titles), "")
    if len(headings) < 2:
        texts = [block.text if isinstance(block, Heading) else block for block in page.blocks]
        plain = read_plain("\n\n".join(texts))
        return Outline(title or plain.title, plain.blocks, page.unread.sentences())
    return Outline(title, page.blocks, page.unread.sentences())


def table_text(source: str) -> str:
    """An HTML table as rows between bars."""
    page = _Page(source)
    return "\n\n".join(block for block in page.blocks if isinstance(block, str))


class _Table:
    def __init__(self) -> None:
        self.rows: list[list[list[str]]] = []
        self._spanned: set[tuple[int, int]] = set()

    def open_cell(self, across: int, down: int) -> list[str]:
        """Where the cell's text goes. What it spans stays empty, so that columns line up."""
        if not self.rows:
            self.rows.append([])
        at, row = len(self.rows) - 1, self.rows[-1]
        while (at, len(row)) in self._spanned:
            row.append([])
        first = len(row)
        row.extend([] for _ in range(across))
        self._spanned.update((at + i, first + j) for i in range(1, down) for j in range(across))
        return row[first]

    def text(self) -> str:
        rows = ([" ".join(settled("".join(cell)).split()) for cell in row] for row in self.rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row))


class _Page(HTMLParser):
    """Works from the stream of tags, so unclosed and deeply nested elements do no harm."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.titles: dict[str, str] = {}
        self.unread = Unread()
        self._text: list[str] = []
        self._inline: dict[str, list[tuple[str, str]]] = defaultdict(list)
        """For each open element, by tag: what closes its text, and the tag that it stands for."""
        self._formula: Formula | None = None
        self._in_drawing = self._in_table_figure = False
        self._kind = "p"
        self._ignoring: list[str] = []
        self._table = _Table()
        self._tables_open = 0
        self.feed(_COMMENT.sub("", source))
        self.close()
        if self._formula:
            self._text.append(self._formula.text())
        if self._tables_open:
            self._end_table()
        self._flush()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self._ignoring:
            self._ignoring += [tag] * (tag == self._ignoring[0])
        elif self._formula:
            self._formula.start(tag, attributes)
        elif _is_ignored(tag, attributes):
            self._ignoring = [tag]
        elif tag.removeprefix("mml:") == "math":
            self._formula = Formula(attributes.get("alttext", ""))
        elif tag == "meta" and attributes.get("name") == "citation_title":
            self.titles["meta"] = attributes.get("content", "")
        elif tag in ("svg", "foreignobject"):
            # arXiv draws a coloured box, and sets its text inside the drawing.
            self._in_drawing = tag == "svg"
        elif tag in ("img", "iframe", "embed", "object"):
            self._picture(tag, attributes)
        else:
            self._start_text(tag, attributes)

    def handle_endtag(self, tag: str) -> None:
        if self._ignoring:
            if tag == self._ignoring[0]:
                self._ignoring.pop()
        elif self._formula and (tag.removeprefix("mml:") == "math" or tag in _BLOCKS):
            self._text.append(self._formula.text())
            self._formula = None
        elif self._formula:
            self._formula.end(tag)
        elif tag in ("svg", "foreignobject"):
            self._in_drawing = tag != "svg"
        else:
            closing, tag = self._inline[tag].pop() if self._inline[tag] else ("", tag)
            self._text.append(closing)
            self._end_element(tag)

    def handle_data(self, data: str) -> None:
        if self._ignoring or self._in_drawing:
            return
        if self._formula:
            self._formula.add(data)
        else:
            self._text.append(data if self._kind == "pre" else re.sub(r"\s+", " ", data))

    def _start_text(self, tag: str, attributes: dict[str, str]) -> None:
        classes = attributes.get("class", "").split()
        role = next((_TABLE_CLASSES[name] for name in classes if name in _TABLE_CLASSES), tag)
        opening, closing = around(tag, attributes)
        if tag not in _VOID:
            self._inline[tag].append((closing, role))
        if tag == "figure":
            self._in_table_figure = any("table" in name.lower() for name in classes)
        if role == "table" or self._tables_open:
            self._start_in_table(role, attributes)
        elif tag in _BLOCKS and not (self._kind in _HEADINGS and tag == "div"):
            self._flush()
            self._kind = tag
        elif tag == "br":
            self._text.append("\n")
        self._text.append(opening)

    def _end_element(self, tag: str) -> None:
        self._in_table_figure &= tag != "figure"
        if tag == "table" and self._tables_open:
            self._tables_open -= 1
            if not self._tables_open:
                self._end_table()
        elif tag in _BLOCKS and not self._tables_open:
            self._flush()

    def _picture(self, tag: str, attributes: dict[str, str]) -> None:
        """Pictures are not read. One that stands for text gives its description, or is named."""
        address = attributes.get("src") or attributes.get("data") or tag
        name = "a picture" if address.startswith("data:") else address.rpartition("/")[2][:80]
        description = attributes.get("alt", "").strip()
        if is_hidden(attributes) or self._in_drawing:
            return
        stands_for_text = self._tables_open or is_formula_picture(attributes)
        if stands_for_text and description and not description.startswith(("Refer to", "[Unc")):
            self._text.append(f" {description} ")
        elif stands_for_text or self._in_table_figure or tag != "img":
            self.unread.add(_EMBEDDED, name)
            self._text.append(f" (not read: {name}) ")

    def _start_in_table(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table":
            if not self._tables_open:
                self._flush()
            self._tables_open += 1
        elif tag in _HEADINGS and not self._table.rows[1:]:
            # A table that only lays out the page.
            self._tables_open = 0
            self._end_table()
            self._kind = tag
        elif self._tables_open == 1 and tag == "tr":
            if not self._table.rows:
                self._flush()
            self._table.rows.append([])
        elif self._tables_open == 1 and tag in ("td", "th"):
            spans = (_span(attributes, name) for name in ("colspan", "rowspan"))
            self._text = self._table.open_cell(*spans)
        elif tag in _BLOCKS or tag in ("br", "td", "th"):
            self._text.append(" ")

    def _end_table(self) -> None:
        if self._table.rows:
            self.blocks.append(self._table.text())
            self._table, self._text = _Table(), []

    def _flush(self) -> None:
        text, kind = settled("".join(self._text)), self._kind
        self._text, self._kind = [], "p"
        if kind != "pre":
            text = "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))
        if not text.strip():
            self._kind = "li" if kind == "li" else "p"
            return
        if kind in ("h1", "title") and not USUAL.fullmatch(text):
            self.titles.setdefault(kind, text)
        if kind in _HEADINGS:
            self.blocks.append(Heading(text.rstrip("¶# ")))
        elif kind != "title":
            self.blocks.append(text.strip("\n"))


def _is_ignored(tag: str, attributes: dict[str, str]) -> bool:
    # The end of a <p> or an <li> may be left unsaid, so there would be no end to the ignoring.
    if tag in _VOID or tag in ("p", "li"):
        return False
    by_role = attributes.get("role") in ("navigation", "banner", "contentinfo")
    by_class = not _IGNORED_CLASSES.isdisjoint(attributes.get("class", "").split())
    # MathJax keeps a formula's LaTeX in a script.
    is_formula = tag == "script" and attributes.get("type", "").startswith("math/tex")
    return (tag in _IGNORED and not is_formula) or by_role or by_class or is_hidden(attributes)


def _span(attributes: dict[str, str], name: str) -> int:
    by_class = re.search(rf"ltx_{name}_([0-9]+)", attributes.get("class", ""))
    value = by_class[1] if by_class else attributes.get(name, "")
    return min(max(int(value), 1), _MOST_SPANNED) if re.fullmatch(r"[0-9]{1,4}", value) else 1
