"""Which verdicts outlast a change to a repository. In doubt, a criterion is asked again."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from rubric_assets.corpus.repository import Repository
from rubric_assets.files import digest
from rubric_assets.judging.evidence.gathering import queries_for
from rubric_assets.judging.evidence.kinds import Kind, kind_of
from rubric_assets.judging.evidence.query import Need, Query
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.rubric.model import Rubric

_BEARS_ON: dict[Need, set[Kind]] = {
    "code": {"code", "config"},
    "execution": {"code", "config", "output"},
    "result": {"code", "config", "output", "prose"},
    "writing": {"code", "config", "output", "prose"},
}
_WORD = re.compile(r"\w+")
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]++\.\w+")
_SETTINGS = re.compile(
    r"conf|cfg|setting|param|const|default|arg(s|ument)|opt(s|ion)", re.IGNORECASE
)
_SKIPPED = "skipped"
_PACKAGE_FILES = ("__init__", "index", "mod")


@dataclass(frozen=True)
class Earlier:
    """The same judge's judgments, for the same rubric and paper, on an earlier repository."""

    judgments: Sequence[Judgment]
    marks: Mapping[str, str]
    """`file_marks` of that repository."""


def file_marks(repository: Repository) -> dict[str, str]:
    """For each file, its hash, then the names of the files that it mentions, if it is source."""
    names = set(map(_name, repository.files))
    marks = {skipped.path: _SKIPPED for skipped in repository.skipped}
    for path, text in repository.files.items():
        words = {*_WORD.findall(text), *_FILE_NAME.findall(text)} if _is_source(path) else set()
        marks[path] = " ".join([digest(text), *sorted(words & names)])
    return marks


def demands(rubric: Rubric, repository: Repository) -> dict[str, str]:
    """By criterion id, a hash of what the judge is asked. No weight is part of that."""
    queries = zip(rubric.criteria, queries_for(rubric, repository), strict=True)
    return {c.id: digest(q.text, q.need, q.context, q.quote)[:16] for c, q in queries}


def unaffected(rubric: Rubric, repository: Repository, earlier: Earlier) -> dict[str, Judgment]:
    """The earlier judgments that still stand, by criterion id."""
    change = _Change(earlier.marks, file_marks(repository))
    judgments = {judgment.criterion_id: judgment for judgment in earlier.judgments}
    return {
        criterion.id: judgments[criterion.id]
        for criterion, query in zip(rubric.criteria, queries_for(rubric, repository), strict=True)
        if criterion.id in judgments and not change.can_affect(query, judgments[criterion.id])
    }


class _Change:
    def __init__(self, before: Mapping[str, str], now: Mapping[str, str]) -> None:
        self._paths = {path for path in {*before, *now} if before.get(path) != now.get(path)}
        named: dict[str, set[str]] = defaultdict(set)
        for path in {*before, *now}:
            named[_name(path)].add(path)
        uses: dict[str, set[str]] = defaultdict(set)
        used_by: dict[str, set[str]] = defaultdict(set)
        # The old links count too: the change may be that a call is gone.
        for path, mark in (*before.items(), *now.items()):
            for other in (other for name in mark.split()[1:] for other in named[name]):
                uses[path].add(other)
                used_by[other].add(path)
        self._kinds: set[Kind] = set()
        code = set()
        for path in self._paths:
            kinds = _kinds(path, now.get(path, before.get(path)), bool(used_by[path]))
            self._kinds |= kinds
            code |= {path} if "code" in kinds else set()
        self._reached = _closure(code, uses) | _closure(code, used_by)

    def can_affect(self, query: Query, judgment: Judgment) -> bool:
        cited = {citation.path for citation in judgment.citations if citation.holds}
        if judgment.verdict == "error" or cited & self._paths:
            return True
        changed = self._kinds & _BEARS_ON[query.need]
        if changed != {"code"}:
            return bool(changed)
        # What was lacking may now be anywhere, so only a firm pass can outlast new code.
        is_firm = judgment.verdict == "pass" and not judgment.doubtful
        rests_on_code = any(kind_of(path) == "code" for path in cited)
        return not (is_firm and rests_on_code) or bool(cited & self._reached)


def _is_source(path: str) -> bool:
    return kind_of(path) in _BEARS_ON["code"]


def _kinds(path: str, mark: str | None, is_used: bool) -> set[Kind]:
    """All that a change to this file may be."""
    if mark == _SKIPPED:  # Such as a figure.
        return {"output"}
    if not _is_source(path):  # Code may read a table or a text that it names.
        return {kind_of(path), "code"} if is_used else {kind_of(path)}
    if path.lower().endswith(".ipynb"):
        return {"code", "output", "prose"}
    return {"config"} if _SETTINGS.search(path) else {kind_of(path)}


def _name(path: str) -> str:
    """The word by which other files import or run it."""
    file = PurePosixPath(path)
    if not _is_source(path):
        return next(iter(_FILE_NAME.findall(file.name)), "")
    words = _WORD.findall(file.parent.name if file.stem in _PACKAGE_FILES else file.stem)
    return max(words, key=len, default="")


def _closure(start: Iterable[str], links: Mapping[str, Collection[str]]) -> set[str]:
    reached = set(start)
    waiting = list(reached)
    while waiting:
        new = set(links.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return reached
