"""Where a file may be cut, and which names its lines define and use."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rubric_assets.judging.evidence.kinds import Kind

Breaks = dict[int, int]
"""For each line (from 0) that may start a passage, how deep in the syntax it lies."""

_DEFINITION = re.compile(
    r"""\s*(?:
      (?:(?:async|export|default|pub|public|private|static|local|mutable)\s+)*
        (?:def|class|fn|func|function|struct|interface|trait|module|macro|subroutine)\s+
        (?:\([^()]{0,80}\)\s*|(?:\[[^\]]{0,80}\]|\w+)\s*=\s*)?(\w+)   # most languages; Go; MATLAB
    | ([\w.]+)\s*(?:<-|=)\s*function\b                                # R, JavaScript
    | (?!(?:if|for|while|switch|else|catch|return)\b)
        (?:[\w:<>,*&\[\]]+\s+){0,6}[*&]?([\w:]+)\s*\([^;()]*\)\s*(?:const\s*)?\{\s*$  # C, shell
    )""",
    re.VERBOSE,
)
_SETTING = re.compile(
    r"""^(?:export\ |const\ |\#define\ )?(\w+)\ *(?::[^=\n]{1,40})?(?:=|<-)(?!=)
    | (?:add_argument|option|DEFINE_\w+)\(\s*(?:["']-\w["'],\s*)?["']-{0,2}([\w-]+)
    | ^\ +(\w+):\ [\w\[\], .|]{1,40}=\ [^\n]*[^,\n]$""",
    re.VERBOSE | re.MULTILINE,
)
_CONFIG_KEY = re.compile(r"""^[ \t-]*["']?([\w.-]+)["']? *[:=]""", re.MULTILINE)
_USE = re.compile(
    r"""\b(\w{3,})\( | \b([A-Z][A-Z\d_]{2,})\b
    | (?:args|cfg|conf|config|opts?|params|FLAGS)\b(?:\.get\(["']|\.|\[["']|\$)
      (?:\w+(?:\.|["']\]\[["']))*(\w+)""",
    re.VERBOSE,
)
_ATTACHED_TO_NEXT = ("#", "//", "/*", "*", "%", "@")
_MAX_DEPTH = 40
_COMMENT_RUN = re.compile(r"(?<=\n)(#.*\n)((?:#.*\n){50,})(?=#)")


def defined_name(line: str) -> str | None:
    """The function or class that this line opens."""
    match = _DEFINITION.match(line[:200])
    return next(filter(None, match.groups())) if match else None


def settings(text: str, kind: Kind) -> set[str]:
    """The constants, command-line options and configuration keys that get a value here."""
    if kind == "config":
        return {key.rsplit(".", 1)[-1].replace("-", "_") for key in _CONFIG_KEY.findall(text)}
    return {"".join(groups).replace("-", "_") for groups in _SETTING.findall(text)}


def used_names(text: str) -> set[str]:
    return {"".join(groups) for groups in _USE.findall(text)}


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def find_breaks(path: str, lines: Sequence[str], kind: Kind) -> Breaks:
    if path.lower().endswith((".py", ".pyi", ".ipynb")):
        breaks = _python_breaks("\n".join(lines))
        if breaks is not None:
            return breaks
    return _layout_breaks(lines, kind)


def _python_breaks(text: str) -> Breaks | None:
    import tree_sitter_python
    from tree_sitter import Language, Parser

    # The parser is quadratic in a run of comments, which is how a notebook's output is written.
    text = _COMMENT_RUN.sub(lambda run: run[1] + "\n" * run[2].count("\n"), text)
    root = Parser(Language(tree_sitter_python.language())).parse(text.encode(errors="replace"))
    if root.root_node.has_error:
        return None
    breaks: Breaks = {}
    for line, depth in _statements(root.root_node, 0):
        breaks.setdefault(line, depth)
    return breaks


def _statements(node: Any, depth: int) -> Iterator[tuple[int, int]]:
    after_comment = False
    for child in node.named_children:
        first, last = child.start_point[0], child.end_point[0]
        is_header_part = node.type == "decorated_definition" or child.type == "block"
        opens_block = node.type == "block" and first == node.start_point[0]
        if not (after_comment or is_header_part or opens_block):
            yield first, depth
        after_comment = child.type == "comment"
        if last > first and depth < _MAX_DEPTH:
            # The inside of an expression is cut only where no statement can be.
            is_statement = child.type == "block" or node.type in ("module", "block")
            yield from _statements(child, depth + (1 if is_statement or is_header_part else 4))


def _layout_breaks(lines: Sequence[str], kind: Kind) -> Breaks:
    """Any language, by its layout: outer lines before inner ones, and after blank lines first."""
    breaks: Breaks = {}
    previous = ""
    for number, line in enumerate(lines):
        stripped = line.strip()
        if kind == "prose" and stripped.startswith(("#", "\\section")):
            breaks[number] = -1
        elif stripped and not _continues(stripped, previous):
            breaks[number] = 2 * min(indentation(line), _MAX_DEPTH) + bool(previous)
        previous = stripped
    return breaks


def _continues(line: str, previous: str) -> bool:
    return line[0] in "{})]" or line == "end" or previous.startswith(_ATTACHED_TO_NEXT)
