"""Adding a paper from a file, an arXiv id or a URL."""

import os
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from rubric_assets.corpus import paper_files
from rubric_assets.corpus.acquire.staging import as_name, check_free, copy_files, staged
from rubric_assets.corpus.acquire.web import Download, download
from rubric_assets.corpus.discovery import find_papers
from rubric_assets.corpus.formats.latex.project import is_packed
from rubric_assets.corpus.formats.latex.source import named_files
from rubric_assets.corpus.names import ARXIV_ID, bare_name, suffix
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.errors import InputError
from rubric_assets.files import decode, write_atomic

_ARXIV = re.compile(
    rf"(?:arxiv:\s*|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html|src|e-print)/)?"
    rf"({ARXIV_ID})(?:\.pdf)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_LEAST_WORDS = 300
"""With fewer, arXiv's source is a wrapper around a PDF."""

Filler = Callable[[Path], None]


def add_paper(source: str, folder: Path, paper_id: str | None = None) -> Paper:
    """Create `folder/<id>/`, but only once the paper has been read from it."""
    name, fill = _origin(source.strip())
    paper_id = paper_id or as_name(name)
    check_free(folder, paper_id)
    for other in find_papers(folder) if folder.is_dir() else ():
        if other.id.lower() == paper_id.lower():
            raise InputError(f"{other.path} has this id already. Choose another with --id")
    with staged(folder / paper_id) as target:
        target.mkdir()
        fill(target)
        try:
            return read_paper(target)
        except InputError as error:
            cause = re.sub(rf"{re.escape(str(target))}\S*: ", "", str(error))
            raise InputError(f"{source}: {cause}") from error


def _origin(source: str) -> tuple[str, Filler]:
    if os.path.exists(source):  # noqa: PTH110 (Path.exists raises on a long URL)
        return bare_name(paper_files.home(Path(source))), partial(_copy, Path(source))
    if arxiv := _ARXIV.fullmatch(source):
        return arxiv[1], partial(_fetch_arxiv, arxiv[1])
    if "://" in source:
        address = re.sub(r"^[^/]*//|#.*", "", source).rstrip("/")
        last = re.search(r"[?&]id=([^&]+)", address) or re.search(r"([^/?]*)(?:\?|$)", address)
        name = unquote(last[1]) if last else ""
        return name.removesuffix(suffix(Path(name))), partial(_fetch_url, source)
    raise InputError(f"{source}: no such file, and neither an arXiv id nor a URL")


def _copy(path: Path, target: Path) -> None:
    read_paper(path)
    if path.is_dir():
        _copy_folder(path, target)
        return
    if suffix(path) == ".tex":
        for name, text in named_files(path).items():
            write_atomic(target / ("paper.tex" if name == path.name else name), text)
    else:
        shutil.copyfile(path, target / f"paper{_suffix(path)}")
    home = paper_files.home(path)
    for beside in paper_files.companions(home):
        shutil.copyfile(
            beside, target / beside.name[0 if home.is_dir() else len(bare_name(home)) + 1 :]
        )


def _copy_folder(folder: Path, target: Path) -> None:
    copy_files(folder, target)
    # The folder's name may be all that marks its main file, and the new name may differ.
    main = paper_files.main_document(folder)
    if main and main.is_file():
        (target / main.relative_to(folder)).unlink(missing_ok=True)
        shutil.copyfile(main, target / f"paper{_suffix(main)}")


def _suffix(path: Path) -> str:
    return _suffix_for(path.read_bytes(), suffix(path))


def _suffix_for(data: bytes, stated: str) -> str:
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if is_packed(data):
        return stated if stated in paper_files.PAPER_SUFFIXES and stated != ".tex" else ".tar.gz"
    if stated in paper_files.PAPER_SUFFIXES:
        return stated
    return ".html" if _is_page(data) else ".txt"


def _is_page(data: bytes) -> bool:
    return bool(re.search(rb"(?i)<(?:!doctype html|html|body)\b", data[:2048]))


def _save(fetched: Download, target: Path) -> Path:
    path = target / f"paper{_suffix_for(fetched.data, suffix(Path(urlsplit(fetched.url).path)))}"
    path.write_bytes(fetched.data)
    return path


def _fetch_arxiv(arxiv_id: str, target: Path) -> None:
    """The LaTeX, whose formulas and tables are exact; the PDF where there is none to read."""
    host = os.environ.get("RUBRICS_ARXIV_URL", "https://arxiv.org").rstrip("/")
    try:
        paper = read_paper(_save(download(f"{host}/src/{arxiv_id}"), target))
        if paper.format in ("latex", "pdf") and len(paper.text.split()) >= _LEAST_WORDS:
            return
    except InputError:
        pass
    for unusable in target.iterdir():
        unusable.unlink()
    (target / "paper.pdf").write_bytes(download(f"{host}/pdf/{arxiv_id}").data)


def _fetch_url(url: str, target: Path) -> None:
    fetched = download(re.sub(r"^(https://github\.com/[^/]+/[^/]+)/blob/", r"\1/raw/", url))
    if _is_page(fetched.data) and (link := _full_text_link(decode(fetched.data))):
        (target / "paper.pdf").write_bytes(download(urljoin(fetched.url, link)).data)
    else:
        _save(fetched, target)


def _full_text_link(page: str) -> str | None:
    """Publishers' abstract pages name the PDF, for scholarly search engines."""
    from bs4 import BeautifulSoup

    tag = BeautifulSoup(page, "html.parser").find("meta", attrs={"name": "citation_pdf_url"})
    return str(tag["content"]) if tag and tag.get("content") else None
