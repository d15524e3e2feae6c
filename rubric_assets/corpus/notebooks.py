"""A Jupyter notebook as a script in the percent format, with its text output."""

import json
import re
from collections.abc import Iterator
from typing import Any

_INLINE_DATA = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def notebook_text(source: str) -> str | None:
    """None when `source` is no notebook. Prose and output are comments, so the code parses."""
    try:
        notebook = json.loads(source)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        return "\n\n".join(block for cell in cells for block in _blocks(cell)) + "\n"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def as_displayed(output: str) -> str:
    """Terminal output without colours, and with only the last state of each progress bar."""
    lines = _COLOUR.sub("", output).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)


def _blocks(cell: dict[str, Any]) -> Iterator[str]:
    source = _INLINE_DATA.sub("", _joined(cell.get("source", cell.get("input")))).rstrip()
    if source and cell.get("cell_type") == "code":
        yield f"# %%\n{source}"
    elif source:
        yield f"# %% [markdown]\n{_commented(source)}"
    outputs = [_output_text(output).rstrip() for output in cell.get("outputs") or ()]
    if any(outputs):
        yield "# %% [output]\n" + _commented("\n".join(filter(None, outputs)))


def _output_text(output: dict[str, Any]) -> str:
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue', '')}"
    data = output.get("data", {})
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain")
    return _INLINE_DATA.sub("", as_displayed(_joined(text)))


def _joined(text: str | list[str] | None) -> str:
    # JSON can spell half a surrogate pair, which cannot be stored.
    return "".join(text or "").encode(errors="replace").decode().replace("\r\n", "\n")


def _commented(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.split("\n"))
