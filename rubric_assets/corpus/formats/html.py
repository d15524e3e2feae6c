"""HTML: a publisher's page, arXiv's rendering, or a word processor's export."""

import re
from html.parser import HTMLParser

from rubric_assets.corpus.formats.headings import USUAL
from rubric_assets.corpus.formats.outline import Block, Heading, Outline
from rubric_assets.corpus.formats.text import read_plain

_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | {
    *("p", "div", "section", "article", "main", "header", "li", "dt", "dd", "blockquote"),
    *("figure", "figcaption", "caption", "pre", "ul", "ol", "body", "title", "hr"),
}
_IGNORED = {
    *("script", "style", "nav", "footer", "noscript", "template", "svg", "button", "select"),
    "dialog",
}
_IGNORED_CLASSES = frozenset(("ltx_page_header", "ltx_page_footer", "ltx_TOC", "katex-html"))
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
        return Outline(title or plain.title, plain.blocks)
    return Outline(title, page.blocks)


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
        rows = ([" ".join("".join(cell).split()) for cell in row] for row in self.rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row))


class _Page(HTMLParser):
    """Works from the stream of tags, so unclosed and deeply nested elements do no harm."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.titles: dict[str, str] = {}
        self._text: list[str] = []
        self._kind = "p"
        self._ignoring: list[str] = []
        self._table = _Table()
        self._tables_open = 0
        self.feed(_COMMENT.sub("", source))
        self.close()
        if self._tables_open:
            self._end_table()
        self._flush()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self._ignoring:
            self._ignoring += [tag] * (tag == self._ignoring[0])
        elif tag == "math" and attributes.get("alttext"):
            self._text.append(f"${attributes['alttext']}$")
            self._ignoring = [tag]
        elif _is_ignored(tag, attributes):
            self._ignoring = [tag]
        elif tag == "meta" and attributes.get("name") == "citation_title":
            self.titles["meta"] = attributes.get("content", "")
        elif tag == "table" or self._tables_open:
            self._start_in_table(tag, attributes)
        elif tag in _BLOCKS and not (self._kind in _HEADINGS and tag == "div"):
            self._flush()
            self._kind = tag
        elif tag in ("br", "sup"):
            self._text.append({"br": "\n", "sup": "^"}[tag])

    def handle_endtag(self, tag: str) -> None:
        if self._ignoring:
            if tag == self._ignoring[0]:
                self._ignoring.pop()
        elif tag == "table" and self._tables_open:
            self._tables_open -= 1
            if not self._tables_open:
                self._end_table()
        elif tag in _BLOCKS and not self._tables_open:
            self._flush()

    def handle_data(self, data: str) -> None:
        if not self._ignoring:
            self._text.append(data if self._kind == "pre" else re.sub(r"\s+", " ", data))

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
            spans = (_span(attributes.get(name, "")) for name in ("colspan", "rowspan"))
            self._text = self._table.open_cell(*spans)
        elif tag in _BLOCKS or tag in ("br", "td", "th", "sup"):
            self._text.append("^" if tag == "sup" else " ")

    def _end_table(self) -> None:
        if self._table.rows:
            self.blocks.append(self._table.text())
            self._table, self._text = _Table(), []

    def _flush(self) -> None:
        text, kind = "".join(self._text), self._kind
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
    return tag in _IGNORED or tag == "annotation" or by_role or by_class


def _span(value: str) -> int:
    return min(max(int(value), 1), _MOST_SPANNED) if re.fullmatch(r"[0-9]{1,4}", value) else 1
