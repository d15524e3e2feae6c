"""The signs, numbers and units that packages set in running text."""

import re
from functools import cache

from pylatexenc import latexencode

from rubric_assets.corpus.formats.scripts import raised

_SIGNS = {
    "✓": "checkmark Checkmark CheckmarkBold faCheck faCheckCircle faCheckSquare cmark CheckedBox",
    "✗": "XSolid XSolidBold XSolidBrush faTimes faTimesCircle faClose faXmark xmark XBox",
    "●": "CIRCLE faCircle newmoon",
    "○": "Circle faCircleO fullmoon",
    "◐": "LEFTcircle faAdjust",
    "◑": "RIGHTcircle",
    "☐": "Square",
    "★": "bigstar faStar FiveStar",
    "°": "degree",
    "×": "texttimes",
    "∼": "texttildelow",
    "|": "textbar",
    "<": "textless",
    ">": "textgreater",
    "−": "textminus",
    "§": "S",
    "¶": "P",
    ".": "onedot",
    "€": "euro EUR",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "e.g.": "eg",
    "i.e.": "ie",
    "et al.": "etal",
}
_PREFIXES = {
    **{"femto": "f", "pico": "p", "nano": "n", "micro": "µ", "milli": "m", "centi": "c"},
    **{"deci": "d", "kilo": "k", "mega": "M", "giga": "G", "tera": "T", "peta": "P"},
    **{"kibi": "Ki", "mebi": "Mi", "gibi": "Gi", "tebi": "Ti"},
}
_UNITS = {
    **{"second": "s", "minute": "min", "hour": "h", "day": "d", "hertz": "Hz", "percent": "%"},
    **{"meter": "m", "metre": "m", "gram": "g", "kilogram": "kg", "liter": "L", "litre": "L"},
    **{"byte": "B", "watt": "W", "volt": "V", "ampere": "A", "joule": "J", "newton": "N"},
    **{"kelvin": "K", "celsius": "°C", "degreeCelsius": "°C", "degree": "°", "mole": "mol"},
    **{"pascal": "Pa", "decibel": "dB", "electronvolt": "eV", "angstrom": "Å", "ohm": "Ω"},
    **{"radian": "rad", "us": "µs", "um": "µm"},
}
_POWERS = {"squared": "2", "cubed": "3", "square": "2", "cubic": "3"}
_UNIT_PART = re.compile(r"\\(tothe)\{([^{}]*)\}|\\([a-zA-Z]+)|([^\\\s]+|\\.)")


@cache
def signs() -> dict[str, str]:
    """By command, without its backslash."""
    encoded = latexencode.get_builtin_uni2latex_dict().items()
    found = (
        (re.fullmatch(r"(?:\\ensuremath)?\{?\\([a-zA-Z]+)\}?", tex), code) for code, tex in encoded
    )
    known = {match[1]: chr(code) for match, code in found if match}
    return known | {name: sign for sign, names in _SIGNS.items() for name in names.split()}


def number(source: str) -> str:
    """The argument of siunitx's `\\num`, where `e5` is a power of ten."""
    text = re.sub(r"\\pm|\+-", "±", source).replace("\\times", "×")
    text = re.sub(r"\\[,;! ]|[{}\s]", "", text)
    return re.sub(r"^([-+]?)[eE](?=[-+\d])", r"\g<1>1e", text)


def unit(source: str) -> str:
    """siunitx's `\\kilo\\meter\\per\\second\\squared`, or a unit that is typed out."""
    text, power, joins = "", "", True
    for tothe, exponent, name, typed in _UNIT_PART.findall(source):
        if tothe or name in ("squared", "cubed"):
            text += raised(exponent or _POWERS.get(name, ""))
        elif name in _POWERS:
            power = raised(_POWERS[name])
        elif name == "per":
            text, joins = f"{text}/", True
        elif name in _PREFIXES:
            text, joins = text + " " * (not joins) + _PREFIXES[name], True
        elif name:
            text += " " * (not joins) + _UNITS.get(name, signs().get(name, name)) + power
            power, joins = "", name not in _UNITS
        else:
            text += re.sub(r"~|\\,", " ", typed).lstrip("\\")
    return text
