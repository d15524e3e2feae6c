"""What TeX does not interpret: comments are dropped, and listings kept as they are typed."""

import re

_LISTINGS = ("verbatim", "Verbatim", "BVerbatim", "spverbatim", "lstlisting", "minted")
_NEW_LISTING = re.compile(
    r"\\(?:lstnewenvironment|newtcblisting|DefineVerbatimEnvironment)(?:\[[^\]]*\])?\{(\w+)\}"
)
_HIDDEN = (
    r"\\begin\{(?P<listing>LISTINGS)\*?\}(?:\[[^\]]*\])?(?:\{\w+\})?"
    r"(?P<code>.*?)(?:\\end\{(?P=listing)\*?\}|\Z)"
    r"|\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?(?![{\[]))(?P<mark>[^\w\s])(?P<verb>[^\n]*?)(?P=mark)"
    r"|\\(?:lstinline(?:\[[^\]\n]*\])?|mintinline\{\w+\})\{(?P<inline>[^{}\n#]*)\}"
    r"|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)"
    r"|(?P<link>\\(?:url|href))\{(?P<address>[^{}\n#]*)\}|(?P<kept>\\[\\%])"
    r"|(?m:^[ \t]*%[^\n]*\n)|%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?"
)
# Listings travel through the later steps as private-use characters.
_DISGUISE = {ord(character): 0xE000 + ord(character) for character in "\\{}[]$&%#_~^-`'\n "}
# The later steps use control characters as marks.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def listing_environments(text: str) -> set[str]:
    return set(_NEW_LISTING.findall(text))


def without_comments(text: str, listings: frozenset[str] = frozenset()) -> str:
    """`listings` are the authors' own environments for verbatim text."""

    def replacement(match: re.Match[str]) -> str:
        if match["listing"]:
            return listing(match["code"])
        if match["link"]:
            return match["link"] + "{" + literal(match["address"].replace("\\", "")) + "}"
        return literal(match["verb"] or match["inline"] or "") or match["kept"] or ""

    hidden = _HIDDEN.replace("LISTINGS", "|".join((*_LISTINGS, *sorted(listings))))
    return re.sub(hidden, replacement, _CONTROL.sub("", text), flags=re.DOTALL)


def listing(code: str) -> str:
    return "\n\n" + literal(_CONTROL.sub("", code).strip("\n")) + "\n\n"


def literal(text: str) -> str:
    """Text that no later step takes for LaTeX."""
    return text.translate(_DISGUISE)


def restore_literals(text: str) -> str:
    return text.translate({disguise: code for code, disguise in _DISGUISE.items()})
