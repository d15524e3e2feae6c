"""Raised, lowered and stacked text, written so that `10^5` is never `105`."""

import re

_OPEN, _CLOSE = "\x0e", "\x0f"
RAISE, LOWER, END = f"^{_OPEN}", f"_{_OPEN}", _CLOSE
"""Enclose a script until `settled` sees what follows it."""
SEAM = "\x05"
"""Where the type changes or a gap is left: digits on its two sides are two numbers."""

_SCRIPT = re.compile(f"([_^]){_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_PLAIN = re.compile(r"[-−+±]?[^\W_]+(?:[.,][^\W_]+)*|\d+(?:[,–-]\d+)*|[^\w\s]+")
_TERM = re.compile(r"[-−]?(?:[\d.]+|[^\W\d_]+)|\|[^|]*\||\([^()]*\)")
_MOST_NESTED = 8


def raised(text: str) -> str:
    return f"{RAISE}{text}{END}"


def lowered(text: str) -> str:
    return f"{LOWER}{text}{END}"


def fraction(above: str, below: str) -> str:
    return f"{term(above)}/{term(below)}"


def term(text: str) -> str:
    """In parentheses, unless it is one number or name."""
    return text.strip() if _TERM.fullmatch(text.strip()) else f"({text.strip()})"


def settled(text: str) -> str:
    """With braces around each script whose end would else be in doubt, and without seams."""

    def written(match: re.Match[str]) -> str:
        content = match[2].strip()
        space = " " * match[2].endswith(" ")
        if not content:
            return space
        runs_on = not space and match.string[match.end() : match.end() + 1].isalnum()
        braced = runs_on or not _PLAIN.fullmatch(content)
        return match[1] + (f"{{{content}}}" if braced else content) + space

    text = re.sub(f"(?<=[0-9]){SEAM}+(?=[0-9])", " ", text).replace(SEAM, "")
    for _ in range(_MOST_NESTED):
        if _OPEN not in text:
            break
        text = _SCRIPT.sub(written, text)
    return text.replace(_OPEN, "").replace(_CLOSE, "")
