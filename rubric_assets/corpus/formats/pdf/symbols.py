"""The signs of fonts that carry no Unicode, whose glyphs would else read as letters."""

import re
import unicodedata

from rubric_assets.corpus.formats.dingbats import dingbat

UNKNOWN = "\ufffd"
LARGE = re.compile(r"cmex|mathextension|[tp]xex|mtex", re.IGNORECASE)
"""Fonts of large operators and brackets, which hang from their top and not from a baseline."""
OPERATORS = "∑∏∐∫∮⋃⋂⨄⋀⋁⨆⨀⨁⨂"

# By position in the font, from 0. A space is a piece of a tall bracket that another piece shows.
_LARGE = (
    "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\()[]    {}          ⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂"
    "∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√   ↑↓    ⇑⇓"
)
_SYMBOLS = (
    "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ"
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"
)
_ITALICS = "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁  ▷◁0123456789.,</>⋆∂"
_BY_POSITION = (
    (LARGE, dict(enumerate(_LARGE))),
    (re.compile(r"cmb?sy|mathsymbols", re.IGNORECASE), dict(enumerate(_SYMBOLS))),
    (re.compile(r"cmmi|mathitalic", re.IGNORECASE), dict(enumerate(_ITALICS)) | {96: "ℓ"}),
    (re.compile(r"msam", re.IGNORECASE), {3: "□", 4: "■", 44: "≜", 88: "✓", 124: "⊺"}),
    # TeX's bitmap fonts have no name. These are the dashes and ligatures of its T1 encoding.
    (
        re.compile(r"^$"),
        {16: "“", 17: "”", 21: "–", 22: "—"}
        | dict(enumerate(("ff", "fi", "fl", "ffi", "ffl"), 27)),
    ),
)
# Adobe's private codes for the pieces of tall brackets.
_PIECES = dict.fromkeys(range(0xF8E5, 0xF8FF), " ") | dict(
    zip((0xF8EB, 0xF8EE, 0xF8F1, 0xF8F6, 0xF8F9, 0xF8FC), "([{)]}", strict=True)
)
ACCENTS = dict(
    zip(
        "ˆ˜¯¨´˙ˇ˘˚\u20d7",
        "\u0302\u0303\u0304\u0308\u0301\u0307\u030c\u0306\u030a\u20d7",
        strict=True,
    )
)


def character(code: int, font: str, mapped: bool) -> str:
    """What a glyph shows. Unless it is `mapped`, its code is only its position in the font."""
    if code in _PIECES:
        return _PIECES[code]
    if code < 128 and LARGE.search(font) and (not mapped or chr(code).isalnum() or code < 2):
        return _LARGE[code]
    if code < 256 and "dingbats" in font.lower():
        return dingbat(code) or " "
    if not mapped:
        for name, signs in _BY_POSITION:
            if code in signs and name.search(font):
                return signs[code]
    if code > 0x10FFFF or (
        unicodedata.category(chr(code)) in ("Cc", "Co") and code not in (9, 10, 13)
    ):
        return UNKNOWN
    return chr(code)


def composed(text: str) -> str:
    """With the signs that TeX builds from two glyphs as one."""
    text = re.sub(
        "\u0338 ?(.)", lambda sign: unicodedata.normalize("NFC", sign[1] + "\u0338"), text
    )
    return text.replace("↦→", "↦")
