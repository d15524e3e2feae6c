"""A Jupyter notebook as a script in the percent format, with its text output."""

import json
import re
from itertools import repeat
from typing import Any

LEFT_OUT = "[… the middle of this output is left out …]"
_LONGEST_TEXT = 2_000_000
_CUT_OUTPUTS = 400_000
"""What all the outputs of a longer notebook share."""
_LONG_LINE = re.compile(r"^.{10001,}", re.MULTILINE)
_PIECE = re.compile(r".{1,400}$|.{1,400}, ?(?=\")|.{1,400}, ?|.{1,400} |.{400}")
_HTML_BREAKS = {"td": " | ", "th": " | "} | dict.fromkeys(
    ("tr", "br", "p", "div", "li", "pre", "h1", "h2", "h3", "h4"), "\n"
)
_INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+")
_BARE_OBJECT = re.compile(r"\s*(?:<[\w.]+(?: object)?(?: at 0x\w+)?>\s*)?")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def notebook_text(source: str) -> str | None:
    """None when `source` is no notebook. Prose and output are comments, so the code parses."""
    try:
        notebook = json.loads(source)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return "\n\n".join(filter(None, cell_texts(cells))) + "\n"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def cell_texts(cells: list[dict[str, Any]]) -> list[str]:
    """Of a notebook that is too long, outputs are cut, and never code."""
    sources, outputs = list(map(_source, cells)), list(map(_output, cells))
    if sum(map(len, sources + outputs)) + 20 * len(cells) > _LONGEST_TEXT:
        room = min(_CUT_OUTPUTS, _LONGEST_TEXT - sum(map(len, sources)))
        outputs = [*map(_shortened, outputs, repeat(_fair_share(outputs, room)))]
    return [
        "\n\n".join(filter(None, [source, output and f"# %% [output]\n{output}"]))
        for source, output in zip(sources, outputs, strict=True)
    ]


def wrapped(text: str) -> str:
    """With each line that is too long to be shown broken, between items where it has them."""
    return _LONG_LINE.sub(lambda line: "\n".join(_PIECE.findall(line[0])), text)


def as_displayed(output: str) -> str:
    """Terminal output without colours, and with only the last state of each progress bar."""
    lines = _COLOUR.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _fair_share(outputs: list[str], room: int) -> int:
    """The length to cut at, such that short outputs leave their room to long ones."""
    for done, size in enumerate(sorted(map(len, outputs))):
        if size > (share := room // (len(outputs) - done)):
            return max(share, 0)
        room -= size
    return _LONGEST_TEXT


def _shortened(output: str, length: int) -> str:
    if len(output) <= length:
        return output
    head = output[: length // 2].rpartition("\n")[0]
    tail = output[len(output) - length // 2 :].partition("\n")[2]
    return "\n".join(filter(None, [head, f"# {LEFT_OUT}", tail]))


def _source(cell: dict[str, Any]) -> str:
    source = _INLINE_DATA.sub("", _joined(cell.get("source", cell.get("input")))).rstrip()
    if cell.get("cell_type") == "code":
        return source and f"# %%\n{source}"
    return source and f"# %% [markdown]\n{_commented(source)}"


def _output(cell: dict[str, Any]) -> str:
    outputs = [_output_text(output).rstrip() for output in cell.get("outputs") or ()]
    text = "\n".join(filter(None, outputs))
    return text and _commented(wrapped(text))


def _output_text(output: dict[str, Any]) -> str:
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue', '')}"
    data = output.get("data", {})
    text = _joined(output.get("text") or data.get("text/markdown") or data.get("text/plain"))
    if _BARE_OBJECT.fullmatch(text):
        text = _rich_text(data or {"text/html": output.get("html")}) or text
    return _INLINE_DATA.sub("", as_displayed(text))


def _rich_text(data: dict[str, Any]) -> str:
    """What the notebook displayed, where its plain text only names an object."""
    if "application/json" in data:
        return json.dumps(data["application/json"])
    if not data.get("text/html"):
        return _joined(data.get("text/latex"))
    from bs4 import BeautifulSoup, NavigableString, Tag

    parts = []
    for node in BeautifulSoup(f"<div>{_joined(data['text/html'])}", "html.parser").descendants:
        if isinstance(node, Tag):
            parts.append(_HTML_BREAKS.get(node.name, ""))
        elif type(node) is NavigableString:  # scripts, styles and comments are subclasses
            is_laid_out = node.parent and node.parent.name == "pre"
            parts.append(str(node) if is_laid_out else node.replace("\n", " "))
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return "\n".join(filter(None, lines))


def _joined(text: str | list[str] | None) -> str:
    # JSON can spell half a surrogate pair, which cannot be stored.
    return "".join(text or "").encode(errors="replace").decode().replace("\r\n", "\n")


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
