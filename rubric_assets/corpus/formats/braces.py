"""Braces in LaTeX, and in the Markdown that borrows its commands."""

import re

_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)


def group(text: str, start: int) -> tuple[str, int]:
    """The content of the braces that open at `start`, and where they end."""
    depth = 0
    for match in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if not depth:
            return text[start + 1 : match.start()], match.end()
    return text[start + 1 :], len(text)
