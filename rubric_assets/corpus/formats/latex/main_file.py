"""Which of a source's documents are the paper."""

import posixpath
import re

from rubric_assets.corpus.formats.latex.expansion import expand
from rubric_assets.corpus.formats.latex.literals import without_comments
from rubric_assets.corpus.formats.latex.project import DOCUMENTS, LooseFile, Project
from rubric_assets.errors import InputError

_USUAL_NAMES = ("main", "paper", "ms")
_ASIDE = re.compile(r"supp|^si$|^sm$|appendi|rebuttal|response|reply|cover|letter|slides|poster")
_TEMPLATE = re.compile(r"template|example|sample|instructions|formatting")
_PART = re.compile(r"\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?:standalone|subfiles)\}")
_MOST_COMPARED = 20


def main_files(project: Project) -> list[str]:
    """As arXiv's `00README` lists them, which are then joined; else the likeliest one."""
    if isinstance(project, LooseFile):
        return [project.path.name]
    usages = _usages(project)
    if stated := [name for name, usage in usages.items() if usage.startswith("toplevel")]:
        return stated
    candidates = [name for name in _documents(project) if usages.get(name) != "ignore"] or [
        name for name, text in _texts(project).items() if "\\section" in text
    ]
    if not candidates:
        raise InputError(f"{project.path}: it holds no LaTeX file with \\begin{{document}}")
    ranks = {name: _rank(project, name) for name in sorted(candidates)}
    best = max(ranks.values())
    tied = [name for name, rank in ranks.items() if rank == best][:_MOST_COMPARED]
    return tied if len(tied) == 1 else [max(tied, key=lambda name: len(expand(project, name).text))]


def other_documents(project: Project, read: set[str]) -> list[str]:
    """Those that a reader may miss, such as a supplement that is typeset by itself."""
    usages = _usages(project)
    return [
        name
        for name in ([] if isinstance(project, LooseFile) else _documents(project))
        if name not in read
        and usages.get(name) != "ignore"
        and not _TEMPLATE.search(_stem(name))
        and not _PART.search(project.text(name))
    ]


def _texts(project: Project) -> dict[str, str]:
    names = [name for name in project.names if name.lower().endswith(DOCUMENTS)]
    return {name: without_comments(project.text(name)) for name in names}


def _documents(project: Project) -> list[str]:
    start = re.compile(r"\\begin\s*\{document\}|\\documentclass(?s:.*)\\(?:input|include)\b")
    return [name for name, text in _texts(project).items() if start.search(text)]


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0].lower()


def _rank(project: Project, name: str) -> tuple[bool, ...]:
    # A supplement or a conference's template often lies beside the paper, and may be the longer.
    title = re.search(r"\\title\s*\{([^\n]{0,60})", text := without_comments(project.text(name)))
    supplement = bool(title and re.search(r"(?i)supplement|supporting info|rebuttal", title[1]))
    return (
        not _PART.search(text),
        _stem(name) in _USUAL_NAMES,
        not (supplement or _ASIDE.search(_stem(name))),
        project.find([f"{posixpath.splitext(name)[0]}.bbl"]) is not None,
        not _TEMPLATE.search(_stem(name)),
    )


def _usages(project: Project) -> dict[str, str]:
    """What arXiv's `00README` says of each file, in its order."""
    readmes = [name for name in project.names if _stem(name) == "00readme"]
    usages: dict[str, str] = {}
    for readme in sorted(readmes, key=lambda name: name.lower().endswith(".xxx")):
        for name, usage in _directives(project, readme):
            place = posixpath.normpath(posixpath.join(posixpath.dirname(readme), name))
            if found := project.find([place]):
                usages.setdefault(found, usage.lower())
    return usages


def _directives(project: Project, readme: str) -> list[tuple[str, str]]:
    import yaml

    text = project.text(readme)
    if not readme.lower().endswith((".json", ".yaml", ".yml")):
        return re.findall(r"(?m)^[ \t]*(\S+)[ \t]+(\w+)", text)
    try:
        document = yaml.load(text.expandtabs(), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{project.path}: {readme} is not valid. Mend or remove it") from error
    sources = document.get("sources") if isinstance(document, dict) else None
    return [
        (source["filename"], source["usage"])
        for source in (sources if isinstance(sources, list) else [])
        if isinstance(source, dict)
        and isinstance(source.get("filename"), str)
        and isinstance(source.get("usage"), str)
    ]
