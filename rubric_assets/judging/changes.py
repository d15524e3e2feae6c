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
_PACKAGE_FILES = ("__init__", "index", "mod")


@dataclass(frozen=True)
class Earlier:
    """The same judge's judgments, for the same rubric and paper, on an earlier repository."""

    judgments: Sequence[Judgment]
    marks: Mapping[str, str]
    """`file_marks` of that repository."""


def file_marks(repository: Repository) -> dict[str, str]:
    """For each file, its hash, then the names of the source files that it mentions."""
    sources = {p: text for p, text in repository.files.items() if kind_of(p) in _BEARS_ON["code"]}
    names = set(map(_name, sources))
    marks = {skipped.path: "skipped" for skipped in repository.skipped}
    for path, text in repository.files.items():
        mentioned = names.intersection(_WORD.findall(text)) if path in sources else ()
        marks[path] = " ".join([digest(text), *sorted(mentioned)])
    return marks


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
        # A file that was not read, such as a figure, counts as a result.
        self._kinds = {
            "output" if now.get(path, before.get(path)) == "skipped" else kind_of(path)
            for path in self._paths
        }
        if any(path.lower().endswith(".ipynb") for path in self._paths):
            self._kinds |= {"output", "prose"}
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
        code = {path for path in self._paths if kind_of(path) == "code"}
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


def _name(path: str) -> str:
    """The word by which other files import or run it."""
    file = PurePosixPath(path)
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
