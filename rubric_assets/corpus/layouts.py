"""Where the repository lies in what a system wrote, and which system that was.

A system's plans, logs and copy of the paper describe code that it may never have written, so they
must not count as evidence.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rubric_assets.corpus.names import visible
from rubric_assets.corpus.trees import is_archive
from rubric_assets.errors import InputError

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d")
_RUN_GROUP = re.compile(r".*_run-group_(.+)")
_RUN_RECORDS = r"(?:logs|grading)/.*|[^/]+\.(?:json|log)"
_HIRAS_RECORDS = (
    r"(?:paper|addendum|plan|architecture|dependency)\.md|(?:paper|cost)\.json"
    r"|(?:analysis|logs|agent_logs|cost)/.*"
)
_PAPERCODER_MARKS = ("planning_artifacts", "planning_trajectories.json")
_PAPERCODER_RECORDS = (
    r"(?:planning|analyzing|coding|debugging)_artifacts/.*|planning_\w+\.(?:json|yaml)"
    r"|.*_simple_analysis_\w+\.json|accumulated_cost\.json|cost_info\.log"
)
_AUTOREPRODUCE_DRAFTS = r"\w+_v\d+(?:_fail|_success)?\.py"
_SURVEYED_DEPTH = 4
_SURVEYED_FILES = 2000


@dataclass(frozen=True)
class Layout:
    system: str | None = None
    root: str = ""
    """The repository's folder, ending with a slash."""
    records: str | None = None
    """Matches the system's own files inside that folder."""


def find_layout(paths: Collection[str]) -> Layout:
    """By the paths of the files, looking into a folder that holds them all."""
    for recognise in (_paperbench, _papercoder, _hiras, _autoreproduce, _autop2c):
        if layout := recognise(paths):
            return layout
    if top := sole_folder(paths):
        inner = find_layout([path.removeprefix(top) for path in paths if path != top])
        if inner.system or inner.root:
            return Layout(inner.system, top + inner.root, inner.records)
    return Layout(records=_papercoder_records(paths))


def sole_folder(paths: Collection[str]) -> str | None:
    tops = {"".join(path.partition("/")[:2]) for path in paths}
    return top if len(tops) == 1 and (top := tops.pop()).endswith("/") else None


def packed_submission(folder: Path) -> Path | None:
    """The archive that stands for a folder: a PaperBench run's last snapshot, or its only file."""
    if _RUN_GROUP.fullmatch(folder.resolve().name):
        raise InputError(f"{folder}: this is a group of runs. Give one of the run folders in it")
    children = visible(folder)
    snapshots = [path for path in children if _TIMESTAMP.match(path.name) and is_archive(path)]
    snapshots += [
        path
        for path in folder.glob("submissions/*/submission*.tar.gz")
        if _TIMESTAMP.match(path.parent.name)
    ]
    others = [
        path
        for path in children
        if path not in snapshots
        and path.suffix not in (".json", ".log")
        and path.name not in ("grading", "logs", "submissions")
    ]
    if not others:
        # `_executed` and `_repro` sort last: they add the outputs, and are what is graded.
        found = max(snapshots, default=None)
    else:
        alone = len(others) == 1 and (len(children) == 1 or others[0].name.startswith("submission"))
        found = others[0] if alone and is_archive(others[0]) else None
    inside = found and found.is_file() and found.resolve().is_relative_to(folder.resolve())
    return found if inside else None


def detect_system(path: Path) -> str | None:
    """From the names in a folder. An archive is not opened."""
    if not path.is_dir():
        return None
    if group := _RUN_GROUP.fullmatch(path.resolve().parent.name):
        return group[1]
    if path.name.endswith("_repo") and _holds_papercoder_records(path.with_name(path.name[:-5])):
        return "PaperCoder"
    with suppress(InputError):
        return find_layout(_survey(path)).system
    return None


def papercoder_code(path: Path) -> Path | None:
    """`NAME_repo`, if the path is the folder of PaperCoder's records beside it."""
    code = Path(f"{path.resolve()}_repo")
    return code if _holds_papercoder_records(path) and code.is_dir() else None


def _holds_papercoder_records(folder: Path) -> bool:
    return any((folder / mark).exists() for mark in _PAPERCODER_MARKS)


def _survey(folder: Path) -> list[str]:
    """The paths nearest to the top."""
    paths: list[str] = []
    level = [folder]
    for _ in range(_SURVEYED_DEPTH + 1):
        children = [child for parent in level for child in visible(parent)]
        level = [child for child in children if child.is_dir() and not child.is_symlink()]
        paths += [child.relative_to(folder).as_posix() + "/" * child.is_dir() for child in children]
        if len(paths) > _SURVEYED_FILES:
            break
    return paths


def _has(paths: Collection[str], prefix: str) -> bool:
    return any(path.startswith(prefix) for path in paths)


def _paperbench(paths: Collection[str]) -> Layout | None:
    # An agent that ran out of time may leave `submission/` empty.
    is_run = "logs/agent.log" in paths or {"logs/docker.log", "logs/inspect.log"} <= set(paths)
    records = re.compile(_RUN_RECORDS + ("|code/.*" if is_run else ""))
    others = [path for path in paths if not path.startswith("submission/")]
    if (is_run or len(others) < len(paths)) and all(map(records.fullmatch, others)):
        return Layout(root="submission/")
    return None


def _papercoder(paths: Collection[str]) -> Layout | None:
    mark = re.compile(rf"([^/]+)/(?:{'|'.join(_PAPERCODER_MARKS)})(?:/|$)")
    names = sorted({match[1] for path in paths if (match := mark.match(path))})
    own = tuple(f"{name}{end}/" for name in names for end in ("", "_repo"))
    if not names or any(path.endswith(".py") and not path.startswith(own) for path in paths):
        return None
    if len(names) > 1:
        raise InputError(f"it holds PaperCoder's output for each of {', '.join(names)}. Give one")
    return Layout("PaperCoder", f"{names[0]}_repo/")


def _papercoder_records(paths: Collection[str]) -> str | None:
    """Where they lie among other code, or alone."""
    mark = re.compile(rf"(.*/|)(?:{'|'.join(_PAPERCODER_MARKS)})(?:/|$)")
    folders = sorted({re.escape(match[1]) for path in paths if (match := mark.match(path))})
    return f"(?:{'|'.join(folders)})(?:{_PAPERCODER_RECORDS})" if folders else None


def _hiras(paths: Collection[str]) -> Layout | None:
    planned = {"plan.md", "architecture.md", "dependency.md"} <= set(paths)
    logged = "plan.md" in paths and _has(paths, "agent_logs/")
    return Layout("HiRAS", records=_HIRAS_RECORDS) if planned or logged else None


def _autoreproduce(paths: Collection[str]) -> Layout | None:
    drafted = "ckpts/data_v0.py" in paths or "ckpts/model_v0.py" in paths
    if not drafted or not all(path.startswith(("ckpts/", "save_stats/")) for path in paths):
        return None
    finished = "ckpts/main.py" in paths or "ckpts/run.py" in paths
    return Layout("AutoReproduce", "ckpts/", _AUTOREPRODUCE_DRAFTS if finished else None)


def _autop2c(paths: Collection[str]) -> Layout | None:
    for folder in ("", "iter_code/paper/"):
        designed = (
            _has(paths, f"{folder}design_generated/") or f"{folder}merged_output.json" in paths
        )
        if designed and _has(paths, f"{folder}code_generate/"):
            return Layout("AutoP2C", f"{folder}code_generate/")
    return None
