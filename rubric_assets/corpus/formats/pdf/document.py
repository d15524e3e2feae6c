"""PDF, with headings found from the type that they are set in."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from rubric_assets.corpus.formats.headings import CAPTION
from rubric_assets.corpus.formats.outline import Block, Heading, Outline, is_numeric
from rubric_assets.corpus.formats.pdf.layout import (
    Body,
    heading_lines,
    measure_body,
    title_lines,
    without_furniture,
)
from rubric_assets.corpus.formats.pdf.line_numbers import without_line_numbers
from rubric_assets.corpus.formats.pdf.lines import Line, page_lines
from rubric_assets.corpus.formats.pdf.missing import LEAST_LETTERS_A_PAGE, with_marks
from rubric_assets.corpus.formats.pdf.pages import BREAK, read_pages
from rubric_assets.corpus.formats.pdf.tables import with_tables
from rubric_assets.corpus.formats.unread import Unread
from rubric_assets.errors import InputError

_BROKEN_WORD = re.compile(rf"(?<![\w-])([\w-]+){BREAK}\s*(\w+(?:-\w+)*)")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT) ?[—–:.-] ?")


def read_pdf(data: bytes, where: str) -> Outline:
    pages, lines = [], []
    for number, page in enumerate(read_pages(data, where)):
        lines += page_lines(page, number)
        pages.append(replace(page, glyphs=[]))
    lines = without_furniture(without_line_numbers(lines))
    letters = sum(character.isalpha() for line in lines for character in line.text)
    if not lines or letters < LEAST_LETTERS_A_PAGE * (lines[-1].page + 1):
        raise InputError(
            f"{where}: the PDF has no text to read; it is probably scanned. Run it through OCR "
            "(`ocrmypdf`, for one), or give the paper's LaTeX or Markdown"
        )
    body = measure_body(lines)
    words = Counter(re.findall(r"\w+(?:-\w+)*", " ".join(_whole_words(lines)).lower()))
    lines = [
        line
        for number, on_page in groupby(lines, lambda line: line.page)
        for line in with_tables(list(on_page), pages[number].rules, body)
    ]
    unread = Unread()
    lines = with_marks(lines, pages, unread)
    title = title_lines(lines, body)
    blocks: list[Block] = list(_paragraphs(lines[: title.start], body))
    done = title.stop
    for span in heading_lines(lines, body, done):
        blocks += _paragraphs(lines[done : span.start], body)
        blocks.append(Heading(" ".join(lines[index].text for index in span)))
        done = span.stop
    blocks += _paragraphs(lines[done:], body)
    return Outline(
        _rejoined(" ".join(lines[index].text for index in title), words),
        [
            Heading(_rejoined(b.text, words)) if isinstance(b, Heading) else _rejoined(b, words)
            for b in blocks
        ],
        unread.sentences(),
    )


def _paragraphs(lines: Sequence[Line], body: Body) -> Iterator[Block]:
    if not lines:
        return
    parts = [lines[0].text]
    for before, line in pairwise(lines):
        parts += [_separator(before, line, body), line.text]
    for paragraph in "".join(parts).split("\n\n"):
        if abstract := _RUN_IN_ABSTRACT.match(paragraph):
            yield Heading("Abstract")
            paragraph = paragraph[abstract.end() :]
        yield paragraph


def _separator(before: Line, line: Line, body: Body) -> str:
    if before.is_row or line.is_row:
        one_table = before.is_row and line.is_row and (before.page, before.y) == (line.page, line.y)
        return "\n" if one_table else "\n\n"
    same_size = abs(before.size - line.size) < 0.1 * body.size
    caption = CAPTION.match(line.text)
    if before.text.endswith(BREAK) and same_size and not caption:
        return " "
    if (
        (caption and line.text[caption.end() :][:1] in (":", "."))
        or _RUN_IN_ABSTRACT.match(line.text)
    ) and (not same_size or body.set_apart(before, line) or is_numeric(before.text)):
        return "\n\n"
    ended = before.text.endswith((".", "?", "!", ":"))
    if is_numeric(before.text) or is_numeric(line.text):
        return "\n\n" if body.set_apart(before, line) and not same_size else "\n"
    full = before.right - before.x > 0.75 * body.width
    if body.set_apart(before, line) and not (same_size and full and line.text[0].islower()):
        return "\n\n"
    if ended and same_size and 0.5 * body.size < line.x - before.x < 3 * body.size:
        return "\n\n"
    return " " if full and same_size else "\n"


def _whole_words(lines: Sequence[Line]) -> Iterator[str]:
    """The text without either half of any word that a line end breaks."""
    for before, line in pairwise([lines[-1], *lines]):
        words = line.text.split()
        yield from words[before.text.endswith(BREAK) : len(words) - line.text.endswith(BREAK)]


def _rejoined(text: str, words: Counter[str]) -> str:
    """The rest of the paper shows whether a hyphen at a line's end belongs to the word."""

    def join(match: re.Match[str]) -> str:
        first, second = match[1].lower(), match[2].lower()
        joined, hyphenated = words[first + second], words[f"{first}-{second}"]
        two_words = min(len(first), len(second)) > 3 and words[first] and words[second]
        keeps_hyphen = hyphenated > joined or (not joined and (two_words or second[0].isdigit()))
        return f"{match[1]}{'-' if keeps_hyphen else ''}{match[2]}"

    return _BROKEN_WORD.sub(join, text).replace(BREAK, "-")
