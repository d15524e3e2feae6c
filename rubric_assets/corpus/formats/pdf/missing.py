"""What a PDF shows and holds no text for."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rubric_assets.corpus.formats.pdf.lines import Line
from rubric_assets.corpus.formats.pdf.pages import Page
from rubric_assets.corpus.formats.pdf.symbols import UNKNOWN
from rubric_assets.corpus.formats.unread import Unread

LEAST_LETTERS_A_PAGE = 40
_SCANNED = "Pages of the PDF that are pictures, with no text"
_TABLES = "Tables of the PDF that seem to be pictures"
_SIGNS = f"Pages of the PDF with signs that their font does not name, shown as {UNKNOWN}"
_TABLE_CAPTION = re.compile(r"(?:Table|TABLE) [A-Z]?\.?\d+(?=[:.])")


def with_marks(lines: Sequence[Line], pages: Sequence[Page], unread: Unread) -> list[Line]:
    """With a line in the place of each page that has no text."""
    by_page: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        by_page[line.page].append(line)
    marked = []
    for number, page in enumerate(pages):
        on_page = by_page[number]
        text = " ".join(line.text for line in on_page)
        if UNKNOWN in text:
            unread.add(_SIGNS, str(number + 1))
        if page.pictured > 0.02 and not any(line.is_row for line in on_page):
            for caption in filter(None, (_TABLE_CAPTION.match(line.text) for line in on_page)):
                unread.add(_TABLES, caption[0])
        marked += on_page
        little = sum(map(str.isalnum, text)) < LEAST_LETTERS_A_PAGE
        if little and (page.pictured > 0.3 or not (on_page or page.is_blank)):
            unread.add(_SCANNED, str(number + 1))
            mark = f"(not read: page {number + 1}, which is a picture)"
            marked.append(Line(mark, number, 0, 0, 0, 0, 0, 0, upright=False, pieces=()))
    return marked
