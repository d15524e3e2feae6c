"""What a PDF draws on each page: glyphs, horizontal rules and pictures."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rubric_assets.corpus import limits
from rubric_assets.corpus.formats.pdf import symbols
from rubric_assets.errors import InputError

BREAK = "\x02"
"""What PDFium makes of a hyphen at the end of a line."""
AXIS = 0.25
"""The height above the baseline, in ems, on which fractions and operators are centred."""

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|bx|\.B$|lin\w+[OT][BZ]|cmb\d", re.IGNORECASE)
_ITALIC = re.compile(r"ital|oblique|slant|cmti|sfti|caps|csc|-It$|\.I$|lin\w+[OT]I", re.IGNORECASE)
_FORMULA = re.compile(r"cm(?:mi|sy|ex)|ms[ab]m|math|symbol", re.IGNORECASE)
_FIXED = re.compile(r"mon[ol]|courier|consol|cmtt|sftt|txtt|menlo", re.IGNORECASE)
_THICKEST_RULE = 2.5
_MOST_RULES = 2000
_PDFIUM = threading.Lock()  # it is not thread-safe


@dataclass(frozen=True)
class Type:
    font: str
    size: float
    bold: bool
    italic: bool
    formula: bool
    fixed_width: bool
    upright: bool


@dataclass(slots=True)
class Glyph:
    text: str
    x: float
    right: float
    y: float
    type: Type
    spaced: bool
    """Whether a space comes before it."""


@dataclass(frozen=True)
class Rule:
    x: float
    right: float
    y: float


@dataclass(frozen=True)
class Page:
    glyphs: list[Glyph]
    rules: list[Rule]
    pictured: float
    """The share of its area that images cover."""
    is_blank: bool


def read_pages(data: bytes, where: str) -> Iterator[Page]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"{where}: it has more than the limit of {limits.PDF_PAGES} pages")
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as text:
                    yield _page(page, text)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError(f"{where}: the PDF has a password. Save a copy without it") from error
        raise InputError(f"{where}: the PDF is damaged or incomplete. Download it again") from error


def _page(page: pdfium.PdfPage, text: pdfium.PdfTextPage) -> Page:
    order: dict[bytes, int] = {}
    rules, pictured, drawn = [], 0.0, False
    bounds = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page.raw)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        kind = raw.FPDFPageObj_GetType(item)
        order[bytes(item)] = index
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(item, *bounds):
            continue
        left, bottom, right, top = (bound.value for bound in bounds)
        if top - bottom <= _THICKEST_RULE < right - left:
            rules.append(Rule(left, right, (top + bottom) / 2))
            continue
        drawn = True
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            pictured += (right - left) * (top - bottom)
    area = max(page.get_width() * page.get_height(), 1)
    return Page(
        _as_drawn(list(_glyphs(text)), order),
        rules[:_MOST_RULES],
        pictured / area,
        is_blank=not drawn,
    )


def _as_drawn(glyphs: list[tuple[Glyph, bytes]], order: dict[bytes, int]) -> list[Glyph]:
    """PDFium sorts neighbours from left to right, which shuffles the parts of a formula."""
    if not any(glyph.type.formula for glyph, _ in glyphs):
        return [glyph for glyph, _ in glyphs]
    places, place = [], 0
    for _, address in glyphs:
        place = order.get(address, place)
        places.append(place)
    return [glyphs[at][0] for at in sorted(range(len(glyphs)), key=places.__getitem__)]


def _glyphs(text: pdfium.PdfTextPage) -> Iterator[tuple[Glyph, bytes]]:
    """Each with the address of the object that draws it."""
    x, y, box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    handle = text.raw
    kind, run, spaced = None, None, False
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        mapped = not raw.FPDFText_HasUnicodeMapError(handle, index)
        if mapped and code <= 0x3000 and chr(code).isspace():
            # PDFium also ends a line after each subscript; the gap tells if a space is there.
            spaced |= code not in (10, 13) or not (kind and kind.upright)
            continue
        address = bytes(raw.FPDFText_GetTextObject(handle, index))
        if address != run or kind is None:
            kind, run = _type(handle, index), address
        shown = symbols.character(code, kind.font, mapped)
        if code in (2, 0xFFFE) and raw.FPDFText_IsHyphen(handle, index):
            shown = BREAK
        if shown.isspace():
            spaced = True
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        glyph = Glyph(shown, x.value, max(box.right, x.value), y.value, kind, spaced)
        if shown in f"√{symbols.OPERATORS}" or (kind.formula and symbols.LARGE.search(kind.font)):
            _, bottom, _, top = text.get_charbox(index)
            glyph.y = (bottom + top) / 2 - AXIS * kind.size
        spaced = False
        yield glyph, address


def _type(handle: object, index: int) -> Type:
    buffer, matrix = ctypes.create_string_buffer(256), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(handle, index, buffer, len(buffer), None)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    font = buffer.value.decode("latin-1").rpartition("+")[2]
    return Type(
        font=font,
        size=round(
            abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d), 1
        ),
        bold=bool(_BOLD.search(font)) or raw.FPDFText_GetFontWeight(handle, index) >= 650,
        italic=bool(_ITALIC.search(font)),
        formula=bool(_FORMULA.search(font) or symbols.LARGE.search(font)),
        fixed_width=bool(_FIXED.search(font)),
        upright=abs(matrix.b) <= 0.2 * abs(matrix.a),
    )
