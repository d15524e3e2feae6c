"""A paper's words with their LaTeX in plain symbols, for a reader."""

import re

from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db
from pylatexenc.latexwalker import LatexWalkerError

_FORMULA = re.compile(r"(\$\$?)((?:(?<=\\)%|[^$%]){1,600})\1(?!\d)|\\[\[(]([^$%]{1,600}?)\\[\])]")
_ONLY_STYLE = re.compile(r"\\(?:boldsymbol|operatorname\*?|(?:left|right|[bB]igg?)(?![a-zA-Z]))")
_SYMBOLS = get_default_latex_context_db()
_SYMBOLS.add_context_category(
    "unambiguous",
    macros=[MacroTextSpec("frac", "(%s)/(%s)"), MacroTextSpec("|", "‖"), MacroTextSpec("mid", "|")],
    prepend=True,
)
_CONVERTER = LatexNodes2Text(
    _SYMBOLS, keep_braced_groups=True, strict_latex_spaces="based-on-source"
)


def readable(quote: str) -> str:
    if "\\hline" in quote:
        quote = quote.replace("\\hline", "").replace(" & ", " | ").strip()
    if "\\" in quote and not re.search(r"[$%&~]|\\[\[(]", quote):  # From inside a formula.
        return _plain(quote) or quote
    return _FORMULA.sub(lambda formula: _plain(formula[2] or formula[3]) or formula[0], quote)


def _plain(latex: str) -> str:
    """Empty where the converter would drop a part of it."""
    latex = _ONLY_STYLE.sub("", latex)
    if not all(map(_SYMBOLS.get_macro_spec, re.findall(r"\\([a-zA-Z]+)", latex))):
        return ""
    try:
        text = _CONVERTER.latex_to_text(latex, tolerant_parsing=False)
    except (LatexWalkerError, RecursionError, TypeError, ValueError):
        return ""
    return " ".join(text.split())
