"""Finding papers and candidates by their names, without reading them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rubric_assets.corpus import paper_files
from rubric_assets.corpus.layouts import detect_system, papercoder_code
from rubric_assets.corpus.names import bare_name, visible
from rubric_assets.corpus.paper import PaperSource
from rubric_assets.corpus.repository import CandidateSource
from rubric_assets.corpus.sidecars import read_sidecar
from rubric_assets.errors import InputError

CANDIDATE_SIDECAR = ".candidate.yaml"
_NOT_CANDIDATES = ("readme", "license", "licence")
_ASSET_FOLDERS = ("assets", "images", "figures", "figs")


def find_papers(folder: Path) -> list[PaperSource]:
    """Sorted by id. What is wrong with one paper is left for `read_paper` to say."""
    sources = [_source(folder, None)] if _is_one_paper(folder) else list(_papers(folder, None))
    _refuse_namesakes("id", ((source.id, source.path) for source in sources))
    return sorted(sources, key=lambda source: source.id)


def find_candidates(folder: Path, paper_id: str) -> list[CandidateSource]:
    """The entries of `folder/paper_id`, in any letter case, sorted by name."""
    own = [path for path in _entries(folder) if path.name.lower() == paper_id.lower()]
    paths = [path for each in own for path in _entries(each)]
    sidecars = {p.name.lower(): p for p in paths if p.name.lower().endswith(CANDIDATE_SIDECAR)}
    sources = []
    for path in paths:
        if _is_no_candidate(path) or papercoder_code(path):
            continue
        name = bare_name(path)
        stated = read_sidecar(sidecars.get(name.lower() + CANDIDATE_SIDECAR)).get("system")
        sources.append(CandidateSource(name, path, stated or detect_system(path) or name))
    _refuse_namesakes("name", ((source.name, source.path) for source in sources))
    return sorted(sources, key=lambda source: source.name)


def unmatched_candidates(folder: Path, paper_ids: Iterable[str]) -> list[Path]:
    """What lies in the candidates folder and would be judged for none of these papers."""
    known = {id_.lower() for id_ in paper_ids}
    return [
        path
        for path in _entries(folder)
        if not (path.name.lower() in known if path.is_dir() else _is_no_candidate(path))
    ]


def _entries(folder: Path) -> list[Path]:
    return visible(folder) if folder.is_dir() else []


def _is_no_candidate(path: Path) -> bool:
    is_sidecar = path.name.lower().endswith(CANDIDATE_SIDECAR)
    return is_sidecar or (bare_name(path).lower() in _NOT_CANDIDATES and path.is_file())


def _is_one_paper(path: Path) -> bool:
    """Whether the path names a paper itself instead of a folder of them."""
    if not path.is_dir():
        return path.exists()
    return bool(paper_files.reference(path) and paper_files.main_document(path)) and not any(
        child.is_dir() and paper_files.reference(child) for child in visible(path)
    )


def _papers(folder: Path, topic: str | None) -> Iterator[PaperSource]:
    for path in visible(folder):
        if paper_files.is_document(path):
            yield _source(path, topic)
        elif path.is_dir() and not _holds_assets(path):
            try:
                yield from _folder_papers(path, topic)
            except InputError:
                yield PaperSource(path.name, path, topic=topic)


def _holds_assets(folder: Path) -> bool:
    """The pictures of a loose file; a browser saves those of `x.html` in `x_files`."""
    page = folder.with_name(folder.name.removesuffix("_files") + ".html")
    return folder.name.lower() in _ASSET_FOLDERS or (
        folder.name.endswith("_files") and page.exists()
    )


def _folder_papers(folder: Path, topic: str | None) -> list[PaperSource]:
    if topic is None and _is_domain(folder):
        return list(_papers(folder, folder.name))
    has_paper = paper_files.main_document(folder) or paper_files.documents(folder)
    return [_source(folder, topic)] if has_paper or paper_files.reference(folder) else []


def _is_domain(folder: Path) -> bool:
    if paper_files.reference(folder):
        return False
    main = paper_files.main_document(folder)
    if main is None:
        return True
    if main.parent != folder or bare_name(main).lower() in ("paper", folder.name.lower()):
        return False
    # One loose file: it is the folder's paper, unless other papers' folders lie beside it.
    return bool(paper_files.reference(main)) or any(
        child.is_dir() and "paper" in (bare_name(p).lower() for p in paper_files.documents(child))
        for child in visible(folder)
    )


def _source(path: Path, domain: str | None) -> PaperSource:
    topic = None
    with suppress(InputError):
        topic = read_sidecar(paper_files.config(path)).get("topic")
    return PaperSource(bare_name(path), path, paper_files.reference(path), topic or domain)


def _refuse_namesakes(kind: str, named: Iterable[tuple[str, Path]]) -> None:
    # Letter case does not tell them apart: results are stored in files of these names.
    seen: dict[str, Path] = {}
    for name, path in named:
        if (first := seen.setdefault(name.lower(), path)) != path:
            raise InputError(f"{first} and {path} have the same {kind}, {name!r}: rename one")
