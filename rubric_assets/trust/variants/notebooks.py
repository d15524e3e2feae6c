"""Between a notebook's cells and the text that stands for it in a `Repository`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rubric_assets.corpus.notebooks import cell_texts
from rubric_assets.trust.variants.edits import Edit, edited_text, line_edits, replace_lines

_CODE, _OUTPUT = "# %%", "# %% [output]"
_MARKERS = (_CODE, "# %% [markdown]", _OUTPUT)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def code_cells(lines: Sequence[str]) -> list[slice]:
    return _blocks(lines, _CODE)


def without_outputs(path: str, text: str) -> list[Edit]:
    """Each edit takes an output with its marker and the blank line before it."""
    return [
        replace_lines(path, max(block.start - 1, 1), block.stop)
        for block in _blocks(text.split("\n"), _OUTPUT)
    ]


def _blocks(lines: Sequence[str], marker: str) -> list[slice]:
    starts = [number for number, line in enumerate(lines) if line in _MARKERS]
    return [
        slice(start + 1, end - (lines[end - 1] == ""))
        for start, end in pairwise([*starts, len(lines)])
        if lines[start] == marker
    ]


def edited_notebook(path: str, source: str, edits: Sequence[Edit]) -> str:
    """The notebook's JSON after edits that are addressed to its text."""
    notebook = json.loads(source)
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    pending = line_edits(path, edits)
    marker_line = 1
    for cell, cell_text in zip(cells, cell_texts(cells), strict=True):
        shown = cell_text.split("\n")
        if shown == [""]:
            continue
        if shown[0] == _CODE:
            code = shown[1 : shown.index(_OUTPUT) - 1] if _OUTPUT in shown else shown[1:]
            own = [e for e in pending if marker_line <= e.span.start < marker_line + len(code)]
            if own:
                shifted = [_shifted(edit, -marker_line) for edit in own]
                text = edited_text(path, "\n".join(code), shifted)
                cell["source" if "source" in cell else "input"] = text.splitlines(keepends=True)
                pending = [edit for edit in pending if edit not in own]
        marker_line += len(shown) + 1
    # What is left are removals of output. Pictures have no text, and go with them.
    for cell in cells if pending else ():
        if cell.get("outputs"):
            cell["outputs"] = []
    return json.dumps(notebook, indent=1) + "\n"


def _shifted(edit: Edit, by: int) -> Edit:
    return replace(edit, start_line=edit.span.start + 1 + by, end_line=edit.span.stop + by)
