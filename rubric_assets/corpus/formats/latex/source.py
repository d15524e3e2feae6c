"""A LaTeX file, folder or archive as the documents that TeX would typeset."""

from dataclasses import dataclass
from pathlib import Path

from rubric_assets.corpus.formats.latex.expansion import Expanded, expand
from rubric_assets.corpus.formats.latex.literals import without_comments
from rubric_assets.corpus.formats.latex.main_file import main_files, other_documents
from rubric_assets.corpus.formats.latex.project import LooseFile, Project, open_project

_OTHER_DOCUMENTS = "Other documents in the LaTeX source, which the main file does not input"


@dataclass(frozen=True)
class Source:
    documents: list[Expanded]
    bibliography: str
    files: tuple[Path, ...]


def read_source(path: Path) -> Source:
    with open_project(path) as project:
        return _source(project)


def named_files(main: Path) -> dict[str, str]:
    """A loose `.tex` file and those that it reads, by their names."""
    project = LooseFile(main)
    _source(project)
    return project.texts


def _source(project: Project) -> Source:
    documents = [expand(project, main) for main in main_files(project)]
    for name in other_documents(project, {name for each in documents for name in each.files}):
        documents[0].unread.add(_OTHER_DOCUMENTS, name)
    project.find([f"{project.path.stem}.bbl"])
    lists = [project.text(name) for name in project.names if name.endswith(".bbl")]
    return Source(documents, without_comments("\n".join(lists)), project.on_disk())
