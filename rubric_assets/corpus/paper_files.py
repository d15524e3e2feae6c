"""Which file is the paper, and which files beside it belong to it."""

import re
from collections.abc import Sequence
from pathlib import Path

from rubric_assets.corpus.names import ARXIV_ID, bare_name, suffix, visible
from rubric_assets.corpus.trees import ARCHIVE_SUFFIXES

# Best first: where a paper is there in several formats, the first is read.
PAPER_SUFFIXES = (
    *(".md", ".markdown", ".mmd", ".tex", ".html", ".htm", ".xhtml", ".pdf"),
    *(*ARCHIVE_SUFFIXES, ".gz", ".txt"),
)
# Found so that they are reported, not passed over in silence.
UNREADABLE_SUFFIXES = (".docx", ".doc", ".odt", ".rtf", ".epub", ".ps", ".djvu")
_RUBRIC_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv", ".xlsx", ".md", ".txt")
_NOT_A_PAPER = re.compile(
    r"(?:00)?(?:readme|licen[sc]e|copying|notice|changelog)(?:[._-]\w{2,6})?"
    r"|blacklist|requirements|notes|(?:.*\.)?(?:rubrics?|addendum)",
    re.IGNORECASE,
)
# Where MinerU writes its Markdown, and where people keep a paper's LaTeX.
_SOURCE_FOLDERS = ("auto", "ocr", "vlm", "txt", "latex", "tex", "source", "src", "paper")


def is_document(path: Path) -> bool:
    known = suffix(path) in PAPER_SUFFIXES + UNREADABLE_SUFFIXES
    arxiv_source = re.fullmatch(f"(?:arXiv-)?{ARXIV_ID}", path.name)
    named_like_one = not _NOT_A_PAPER.fullmatch(bare_name(path))
    return bool(known or arxiv_source) and named_like_one and not path.is_dir()


def documents(folder: Path) -> list[Path]:
    """The files that could be the paper, in the order of preference."""
    order = {name: rank for rank, name in enumerate(PAPER_SUFFIXES)}
    found = filter(is_document, visible(folder))
    return sorted(found, key=lambda path: order.get(suffix(path), len(order)))


def main_document(folder: Path) -> Path | None:
    """The one paper that the folder holds: a file, or a folder of LaTeX."""
    found = documents(folder)
    if not found:
        inner = [path for path in visible(folder) if path.name.lower() in _SOURCE_FOLDERS]
        return next((main for path in inner if path.is_dir() and (main := _main(path))), None)
    return _main(folder)


def _main(folder: Path) -> Path | None:
    found = documents(folder)
    for name in ("paper", folder.resolve().name.lower(), "main", "full"):
        for path in found:
            if bare_name(path).lower() == name:
                return folder if suffix(path) == ".tex" else path
    if any(suffix(path) == ".tex" for path in found):
        return folder
    # MinerU leaves `x_origin.pdf` and `x_layout.pdf` beside `x.md`.
    names = {re.sub(r"_(origin|layout|spans?)$", "", bare_name(path)) for path in found}
    return found[0] if len(names) == 1 else None


def home(path: Path) -> Path:
    """The folder for a file called `paper.*`, whose own name says nothing; else the path."""
    generic = not path.is_dir() and bare_name(path).lower() == "paper"
    return path.absolute().parent if generic else path


def reference(path: Path) -> Path | None:
    return _beside(path, [stem + end for end in _RUBRIC_SUFFIXES for stem in ("rubric", "rubrics")])


def config(path: Path) -> Path | None:
    return _beside(path, ["config.yaml", "config.yml"])


def addendum(path: Path) -> Path | None:
    return _beside(path, ["addendum.md", "addendum.txt"])


def judge_addendum(path: Path) -> Path | None:
    return _beside(path, ["judge.addendum.md", "judge.addendum.txt"])


def companions(path: Path) -> list[Path]:
    return [file for find in (reference, config, addendum, judge_addendum) if (file := find(path))]


def _beside(path: Path, names: Sequence[str]) -> Path | None:
    """The first of `names` in a paper's folder; for a loose `x.pdf`, the first `x.NAME`."""
    folder, prefix = (path, "") if path.is_dir() else (path.parent, f"{bare_name(path)}.".lower())
    present = {file.name.lower(): file for file in visible(folder)}
    return next((present[prefix + name] for name in names if prefix + name in present), None)
