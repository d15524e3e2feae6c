"""The lines of a PDF, with the type that they are set in."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rubric_assets.corpus import limits
from rubric_assets.errors import InputError

BREAK = "\x02"
"""What PDFium makes of a hyphen at the end of a line."""

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|bx|\.B$|lin\w+[OT][BZ]|cmb\d", re.IGNORECASE)
_ITALIC = re.compile(r"ital|oblique|slant|cmti|sfti|caps|csc|-It$|\.I$|lin\w+[OT]I", re.IGNORECASE)
_FORMULA = re.compile(r"cm(?:mi|sy|ex)|ms[ab]m|math|symbol", re.IGNORECASE)
_PDFIUM = threading.Lock()  # it is not thread-safe


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    x: float
    y: float
    right: float
    size: float
    """Of the largest type that a fair part of it is set in: small capitals have two sizes."""
    bold: float
    """The share of its letters."""
    italic: float
    upright: bool


@dataclass(frozen=True)
class _Type:
    size: float
    bold: bool
    italic: bool
    formula: bool
    upright: bool


@dataclass(frozen=True, slots=True)
class _Glyph:
    character: str
    x: float
    y: float
    type: _Type


def read_lines(data: bytes, where: str) -> list[Line]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"{where}: it has more than the limit of {limits.PDF_PAGES} pages")
            return [line for page in range(len(document)) for line in _page_lines(document, page)]
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(f"{where}: the PDF has a password. Save a copy without it") from error
        raise InputError(f"{where}: the PDF is damaged or incomplete. Download it again") from error


def _page_lines(document: pdfium.PdfDocument, number: int) -> list[Line]:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        rows: list[list[_Glyph]] = [[]]
        anchor = None
        for glyph in _glyphs(text):
            if glyph.character != " ":
                if anchor and _starts_line(anchor, rows[-1][-1], glyph):
                    rows.append([])
                if not rows[-1] or not anchor or glyph.type.size >= anchor.type.size:
                    anchor = glyph
            if rows[-1] or glyph.character != " ":
                rows[-1].append(glyph)
    return [_line(row, number) for row in rows if row]


def _starts_line(anchor: _Glyph, last: _Glyph, glyph: _Glyph) -> bool:
    """By position, since PDFium also ends a line after each subscript."""
    if not (anchor.type.upright and glyph.type.upright):
        return anchor.type.upright != glyph.type.upright
    size = max(anchor.type.size, glyph.type.size)
    return last.character == BREAK or abs(glyph.y - anchor.y) > 0.7 * size


def _glyphs(text: pdfium.PdfTextPage) -> Iterator[_Glyph]:
    x, y = ctypes.c_double(), ctypes.c_double()
    handle = text.raw
    kind, run, spaced = None, None, False
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        character = BREAK if code == 0xFFFE else chr(code if code <= 0x10FFFF else 0xFFFD)
        if character.isspace():
            spaced = True
            continue
        if spaced and kind:
            yield _Glyph(" ", x.value, y.value, kind)
        spaced = False
        address = bytes(raw.FPDFText_GetTextObject(handle, index))
        if address != run or kind is None:
            kind, run = _type(handle, index), address
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        yield _Glyph(character, x.value, y.value, kind)


def _type(handle: object, index: int) -> _Type:
    buffer, matrix = ctypes.create_string_buffer(256), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(handle, index, buffer, len(buffer), None)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    font = buffer.value.decode("latin-1").rpartition("+")[2]
    return _Type(
        size=round(
            abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d), 1
        ),
        bold=bool(_BOLD.search(font)) or raw.FPDFText_GetFontWeight(handle, index) >= 650,
        italic=bool(_ITALIC.search(font)),
        formula=bool(_FORMULA.search(font)),
        upright=abs(matrix.b) <= 0.2 * abs(matrix.a),
    )


def _line(glyphs: list[_Glyph], page: int) -> Line:
    letters = [g for g in glyphs if g.character.isalnum() and not g.type.formula] or glyphs
    sizes = Counter(glyph.type.size for glyph in letters)
    size = max(sizes, key=lambda each: (sizes[each] >= len(letters) / 20, each))
    text = "".join(glyph.character for glyph in glyphs).strip()
    return Line(
        # Where wchar_t has 16 bits, a mathematical letter comes as two halves.
        text=text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"),
        page=page,
        x=glyphs[0].x,
        y=next(glyph.y for glyph in letters if glyph.type.size == size),
        right=glyphs[-1].x,
        size=size,
        bold=sum(glyph.type.bold for glyph in letters) / len(letters),
        italic=sum(glyph.type.italic for glyph in letters) / len(letters),
        upright=glyphs[0].type.upright,
    )
