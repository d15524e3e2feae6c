"""Harmless moves of files, after which every import and command still works."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.trust.variants.edits import Change, Edit, replace_lines
from rubric_assets.trust.variants.notebooks import is_notebook
from rubric_assets.trust.variants.python import Module
from rubric_assets.trust.variants.survey import Survey

_KNOWS_ITS_PLACE = re.compile(r"__file__|__package__|__spec__|__path__|config_path|import_module")
_LISTS_MODULES = re.compile(r"py[_-]modules|\bpackages *= *\[|glob\([^)]*\.py|endswith\(.\.py")
_RUN_BY_PATH = (".r", ".jl")


def move_files(survey: Survey) -> Iterator[Change]:
    scripts = {module.path for module in survey.scripts}
    scripts |= {path for path in survey.unparsed_sources if path.lower().endswith(_RUN_BY_PATH)}
    for path in survey.paths("move_files", scripts | {m.path for m in survey.reach.modules}):
        if PurePosixPath(path).stem.startswith("__") or not survey.files[path].strip():
            continue
        edits = (
            _renamed(survey, path) if path in scripts else _packaged(survey, survey.modules[path])
        )
        if edits:
            yield Change(f"Moved {path} to {edits[0].moved_to}", tuple(edits))


def _packaged(survey: Survey, module: Module) -> list[Edit]:
    """`a/b.py` becomes `a/b/__init__.py`, which Python imports under the same name."""
    path = PurePosixPath(module.path)
    folder = str(path.with_suffix(""))
    if _KNOWS_ITS_PLACE.search(survey.files[module.path]) or _is_taken(survey, folder):
        return []
    by_name = re.compile(rf"\b{re.escape(path.name)}\b|-m +[\w.]*\b{re.escape(path.stem)}\b")
    others = (text for other, text in survey.code.items() if other != module.path)
    if is_notebook(module.path) or any(
        by_name.search(t) or _LISTS_MODULES.search(t) for t in others
    ):
        return []
    edits = [Edit("move", module.path, moved_to=f"{folder}/__init__.py")]
    nodes = ast.walk(module.tree)
    for number in sorted({n.lineno for n in nodes if isinstance(n, ast.ImportFrom) and n.level}):
        line, found = re.subn(r"\bfrom *\.", "from ..", module.lines[number - 1])
        if not found:
            return []
        edits.append(replace_lines(module.path, number, number, [line]))
    return edits


def _renamed(survey: Survey, script: str) -> list[Edit]:
    """A script stays in its folder, where its imports are; commands that name it follow."""
    path = PurePosixPath(script)
    target = path.with_stem(f"{path.stem}_script")
    stem = re.escape(path.stem)
    as_module = re.compile(rf"""(?:-m|import|from) [\w., ]*\b{stem}\b|['"][\w.]*\b{stem}['":]""")
    namesakes = sum(PurePosixPath(other).name == path.name for other in survey.files)
    if namesakes > 1 or _is_taken(survey, str(target)):
        return []
    if any(path.stem in module.imported_names for module in survey.modules.values()):
        return []
    mention = re.compile(rf"(?<![\w.-]){re.escape(path.name)}\b")
    edits = [Edit("move", script, moved_to=str(target))]
    for other, text in survey.files.items():
        if kind_of(other) == "output":
            continue
        if as_module.search(mention.sub("", text)) or (is_notebook(other) and mention.search(text)):
            return []
        edits += [
            replace_lines(other, number, number, [mention.sub(lambda _: target.name, line)])
            for number, line in enumerate(text.split("\n"), start=1)
            if mention.search(line)
        ]
    return edits


def _is_taken(survey: Survey, path: str) -> bool:
    listed = (*survey.files, *(entry.path for entry in survey.repository.skipped))
    return any(f"{other}/".lower().startswith(f"{path}/".lower()) for other in listed)
