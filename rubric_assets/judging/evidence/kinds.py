"""What a file is evidence of, told from its path."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from rubric_assets.corpus.repository import Repository
from rubric_assets.rubric.model import Rubric

Kind = Literal["code", "config", "output", "prose"]

_SUFFIXES: dict[Kind, str] = {
    "prose": "md markdown mdx rst adoc org tex bib pdf docx rtf html htm cff mdown mkd mdc rest "
    "asciidoc textile wiki mediawiki rd rdoc pod texi typ man po pot xhtml dox traj mmd puml",
    "config": "yaml yml toml ini cfg conf gin json jsonc json5 jsonnet xml properties env lock",
    "output": "log out err csv tsv jsonl ndjson txt dat stdout stderr svg",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_PROSE_NAME = re.compile(r"read_?me|licen[cs]e|copying|notice|notes?\b|changelog|authors|todo")
_PLAN = re.compile(
    r"(?<![a-z])(read_?me|plan(ning|o)?|roadmap|lisez_?moi|liesmich|l[eé]e?ame|leia_?me|leggimi)"
    r"(?![a-z])|说明|說明|计划|計劃|計画|方案|계획|план"
)
_WORKING_NOTES = re.compile(r"design|implementation|architecture|approach|trajector|transcript")
_ANSWER = re.compile(r"answer|respon|reply|report|essay|paper|output|result|solution|submission")
_ABOUT_CODE = re.compile(r"\b(implement|code|script|train|repositor)", re.IGNORECASE)
_PROSE_PATH = re.compile(
    # A translation; a plan in a program's format; an agent's record or instructions.
    r"(^|/)(read_?me|licen[cs]e|changelog)[._-](?!(py|sh|js|ts|pl|rb|jl|cc|go|rs)$)"
    r"[a-z]{2}([_-][a-z]{2,4})?$"
    r"|(^|/)((\w+[_-])?(implementation|reproduction|project|overall)[_-])?plan(\.(json|ya?ml))?$"
    r"|^(?!(.*/)?(data|results?)/)(.*/)?((agent|planning|llm)[_-])?"
    r"(trajectory|transcript|(?<=[_-])trajectories)\.(jsonl?|ya?ml|log)$|\.traj\.json$"
    r"|(^|/)(\.(claude|cursor|codex|specstory)/.*\.jsonl?$|\.aider[^/]*$|\.\w+rules$)"
    # What documentation tools write.
    r"|(^|/)(_build/(html|doctrees|latex)|_sources|htmlcov|javadoc|apidocs|target/doc"
    r"|(docs?|doxygen)/(html|latex|xml))/"
    r"|(^|/)(docs?|_static|_?site)/.*(?<!conf)\.(js|css|map|inv|buildinfo)$|\.(rst|md)\.txt$"
)
_TEXT_BENCHMARK_TAGS = ("axis:", "criterion_type:")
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
    if _PROSE_PATH.search(str(lowered)):
        return "prose"
    if suffix in ("", "txt"):
        if _PROSE_NAME.match(lowered.name) or (suffix and lowered.parts[0] in ("doc", "docs")):
            return "prose"
        if _CONFIG_NAME.match(lowered.name) or "prompts" in lowered.parts:
            return "config"
        is_written = _PLAN.search(lowered.name) or not (suffix or lowered.name.isascii())
        if is_written and not _OUTPUT_WORD.search(str(lowered)):
            return "prose"
    kind = "output" if suffix.isdigit() else _KINDS.get(suffix, "code")
    could_be_output = kind == "config" or not suffix
    if could_be_output and _OUTPUT_WORD.search(str(lowered)) and "conf" not in str(lowered):
        return "output"
    return kind


def is_document(repository: Repository, rubric: Rubric) -> bool:
    """Whether the text is itself the work, as an answer or a report is and a plan is not."""
    kinds = [kind_of(path) for path in repository.files]
    if "code" in kinds or (len(kinds) > 1 and set(kinds) != {"prose"}):
        return False
    if any(tag.startswith(_TEXT_BENCHMARK_TAGS) for c in rubric.criteria for tag in c.tags):
        return True
    names = [PurePosixPath(path.lower()).stem for path in repository.files]
    works = [
        n for n in names if not (_PLAN.search(n) or _WORKING_NOTES.match(n) or _PROSE_NAME.match(n))
    ]
    if not works:
        return False
    # Given as the candidate, or named as an answer is.
    is_named = any(name == repository.name.lower() or _ANSWER.search(name) for name in works)
    if rubric.scale == "points":
        return is_named or not any(_ABOUT_CODE.search(c.text) for c in rubric.criteria)
    return len(kinds) == 1 and (is_named or kinds != ["prose"])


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
