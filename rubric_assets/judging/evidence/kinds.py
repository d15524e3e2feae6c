"""What a file is evidence of, told from its path."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

Kind = Literal["code", "config", "output", "prose"]

_SUFFIXES: dict[Kind, str] = {
    "prose": "md markdown mdx rst adoc org tex bib pdf docx rtf html htm cff",
    "config": "yaml yml toml ini cfg conf gin json jsonc json5 jsonnet xml properties env lock",
    "output": "log out err csv tsv jsonl ndjson txt dat stdout stderr svg",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_PROSE_NAME = re.compile(r"read_?me|licen[cs]e|copying|notice|notes?\b|changelog|authors|todo")
_CONFIG_NAME = re.compile(r"requirements|constraints|cmakelists|config|prompt|template|\.")
_OUTPUT_WORD = re.compile(
    r"(?<![a-z])(results?|outputs?|logs?|metrics?|scores?|runs|wandb|history|predictions?)(?![a-z])"
)
_VENDORED = re.compile(
    r"(^|/)(third[_-]?party|3rd_?party|vendor(ed)?|_vendor|externals?|extern|deps|submodules"
    r"|site-packages|node_modules|\.ipynb_checkpoints|[^/]+\.egg-info)/"
    r"|(\.lock|-lock\.\w+|\.min\.js|_pb2\.py)$|(^|/)(licen[cs]e|copying)[^/]*$|(^|/)\.git[^/]*$"
)
_CELLS: dict[str, Kind] = {"# %%": "code", "# %% [markdown]": "prose", "# %% [output]": "output"}
_TEST_OR_DATA = re.compile(r"(^|/)(tests?/|data(sets?)?/.*\.(jsonl?|csv|tsv|txt|xml)$)")


def kind_of(path: str) -> Kind:
    lowered = PurePosixPath(path.lower())
    suffix = lowered.suffix.removeprefix(".")
    if suffix in ("", "txt"):
        if _PROSE_NAME.match(lowered.name) or (suffix and lowered.parts[0] in ("doc", "docs")):
            return "prose"
        if _CONFIG_NAME.match(lowered.name) or "prompts" in lowered.parts:
            return "config"
    kind = "output" if suffix.isdigit() else _KINDS.get(suffix, "code")
    could_be_output = kind == "config" or not suffix
    if could_be_output and _OUTPUT_WORD.search(str(lowered)) and "conf" not in str(lowered):
        return "output"
    return kind


def regions(path: str, lines: Sequence[str]) -> list[tuple[int, Kind]]:
    """The line (from 0) at which each run of one kind starts: a notebook has several."""
    if not path.lower().endswith(".ipynb"):
        return [(0, kind_of(path))]
    starts: list[tuple[int, Kind]] = [(0, "code")]
    for number, line in enumerate(lines):
        if line in _CELLS and _CELLS[line] != starts[-1][1]:
            starts.append((number, _CELLS[line]))
    return starts


def kind_at(path: str, text: str, line: int) -> Kind:
    """Of that line of the file, counted from 1."""
    return regions(path, text.split("\n", line)[:line])[-1][1]


def is_peripheral(path: str) -> bool:
    """Vendored, generated or test code, or a data set: seldom where a paper is implemented."""
    return bool(_VENDORED.search(path.lower()) or _TEST_OR_DATA.search(path.lower()))
