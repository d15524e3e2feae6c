"""Reading a paper in any format."""

import re
from pathlib import Path

from rubric_assets.corpus import lfs, limits, paper_files
from rubric_assets.corpus.contents import is_binary
from rubric_assets.corpus.formats.html import read_html
from rubric_assets.corpus.formats.latex.project import is_packed
from rubric_assets.corpus.formats.markdown import read_markdown
from rubric_assets.corpus.formats.outline import Outline, sections, tidy_heading
from rubric_assets.corpus.formats.text import read_plain
from rubric_assets.corpus.names import bare_name, suffix
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.sidecars import read_sidecar
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE, decode, read_bytes

_FORMATS = "Markdown, PDF, LaTeX, HTML or text"


def read_paper(path: Path) -> Paper:
    """Read a file, an archive or a paper's folder, with the addenda beside it."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    document = _document(path) if path.is_dir() else path
    file_format, outline = _outline(document)
    found = sections(outline)
    if not any(re.search(r"\w", section.text) for section in found):
        raise InputError(f"{document}: it holds no text. Give the paper as {_FORMATS}")
    home = paper_files.home(path)
    config = paper_files.config(home)
    addendum, judge_addendum = paper_files.addendum(home), paper_files.judge_addendum(home)
    read = (document, *outline.files, config, addendum, judge_addendum)
    title = read_sidecar(config).get("title") or outline.title
    return Paper(
        id=bare_name(home),
        title=tidy_heading(title).rstrip("∗†‡⋆ ") or bare_name(home),
        sections=found,
        format=file_format,
        addendum=_addendum(addendum),
        judge_addendum=_addendum(judge_addendum),
        files=tuple(dict.fromkeys(file for file in read if file and file.is_file())),
        absent=tuple(file for file in outline.files if not file.exists()),
        unread=outline.unread,
    )


def _document(folder: Path) -> Path:
    if document := paper_files.main_document(folder):
        return document
    if names := [path.name for path in paper_files.documents(folder)]:
        raise InputError(
            f"{folder}: any of {', '.join(names[:5])} could be the paper. Name it `paper`, "
            "keeping its suffix"
        )
    raise InputError(f"{folder}: it holds no paper in {_FORMATS}")


def _outline(path: Path) -> tuple[str, Outline]:
    """The content decides, where it can: downloads often have the wrong suffix, or none."""
    if path.is_dir():
        return "latex", _latex(path)
    if suffix(path) in paper_files.UNREADABLE_SUFFIXES:
        raise InputError(f"{path}: {suffix(path)} files are not read. Export it as PDF or HTML")
    data = _content(path, limits.PAPER_MB)
    if b"%PDF-" in data[:1024] and (suffix(path) == ".pdf" or data.startswith(b"%PDF-")):
        from rubric_assets.corpus.formats.pdf.document import read_pdf

        return "pdf", read_pdf(data, str(path))
    if suffix(path) == ".pdf":
        raise InputError(f"{path}: it is not a PDF, despite its name. Download it again")
    if is_packed(data):
        return "latex", _latex(path)
    if is_binary(data):
        raise InputError(f"{path}: it is a binary file. Give the paper as {_FORMATS}")
    if len(data) > limits.PAPER_TEXT_MB * MEGABYTE:
        raise InputError(f"{path}: the file is larger than the limit of {limits.PAPER_TEXT_MB} MB")
    return _text_outline(path, decode(data).replace("\0", ""))


def _text_outline(path: Path, text: str) -> tuple[str, Outline]:
    if suffix(path) in (".md", ".markdown", ".mmd"):
        return "markdown", read_markdown(text)
    if suffix(path) == ".tex" or re.search(r"(?m)^\\documentclass", text):
        return "latex", _latex(path)
    if suffix(path) in (".html", ".htm", ".xhtml") or re.match(r"(?i)\s*<(!doctype|html)", text):
        return "html", read_html(text)
    marked_up = len(re.findall(r"(?m)^(?:## \S|\\section\*?\{)", text)) >= 2 or text[:2] == "# "
    return "text", read_markdown(text) if marked_up else read_plain(text)


def _latex(path: Path) -> Outline:
    from rubric_assets.corpus.formats.latex.document import read_latex

    return read_latex(path)


def _content(path: Path, limit_mb: int) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: not a regular file")
    data = read_bytes(path, limit_mb)
    if lfs.pointer(data):
        raise InputError(f"{path}: {lfs.ADVICE}")
    return data


def _addendum(path: Path | None) -> str:
    return decode(_content(path, limits.PAPER_TEXT_MB)).strip() if path else ""
