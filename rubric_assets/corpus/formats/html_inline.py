"""What an HTML element's tag, classes and style do to the meaning of its text."""

import re

from rubric_assets.corpus.formats.scripts import END, LOWER, RAISE, SEAM

_ICONS = {"check": "✓", "times": "✗", "xmark": "✗", "close": "✗", "remove": "✗", "x": "✗"}
_ICON = re.compile(rf"\b(?:fa|bi|icon|glyphicon)-({'|'.join(_ICONS)})(?:-circle|-lg)?(?![\w-])")
_SHIFT = re.compile(r"vertical-align:(super|sub)\b")
_HIDDEN = re.compile(r"display:none|visibility:hidden")
_FORMULA = re.compile(r"math|equation|formula|\b(?:la)?tex\b", re.IGNORECASE)


def around(tag: str, attributes: dict[str, str]) -> tuple[str, str]:
    """What is written before the element's text, and after it."""
    style, classes = _style(attributes), attributes.get("class", "")
    shift = _SHIFT.search(style)
    names = {tag, *classes.split(), shift[1] if shift else ""}
    if names & {"sup", "super", "superscript", "ltx_sup"}:
        return RAISE, END
    if names & {"sub", "subscript", "ltx_sub"}:
        return LOWER, END
    if tag in ("del", "s", "strike") or "line-through" in style or "ltx_ulem_sout" in names:
        return " (struck out: ", ") "
    if tag == "script":
        return "$", "$"
    if icon := _ICON.search(classes):
        return _ICONS[icon[1]], ""
    smaller = tag == "small" or re.search(r"font-size:(?:[1-9][0-9]%|smaller|0?\.[0-9]+em)", style)
    return (SEAM, "") if smaller else ("", "")


def is_hidden(attributes: dict[str, str]) -> bool:
    phantom = "ltx_phantom" in attributes.get("class", "").split()
    return "hidden" in attributes or phantom or bool(_HIDDEN.search(_style(attributes)))


def is_formula_picture(attributes: dict[str, str]) -> bool:
    return bool(_FORMULA.search(attributes.get("class", "")))


def _style(attributes: dict[str, str]) -> str:
    return "".join(attributes.get("style", "").lower().split())
