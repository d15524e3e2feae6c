"""The variants of one repository: single changes of every kind, and the ladder."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.trust.options import DEFAULT_RUNGS, DEFAULT_VARIANTS, KINDS
from rubric_assets.trust.variants import claims, components, cosmetic, hyperparameters, moves, slips
from rubric_assets.trust.variants.edits import Change, Edit, apply, edited_text
from rubric_assets.trust.variants.python import read_module
from rubric_assets.trust.variants.survey import Survey

README_ONLY = "readme_only"
LADDER = "ladder"

Role = Literal["harmful", "harmless", "rung"]


@dataclass(frozen=True)
class _Kind:
    changes: Callable[[Survey], Iterator[Change]]
    role: Role
    lack: str


_KINDS = {
    "flip_sign": _Kind(slips.flip_sign, "harmful", "no Python formula in use with a sign"),
    "swap_order": _Kind(
        slips.swap_order, "harmful", "no Python steps or operands in use whose order matters"
    ),
    "drop_term": _Kind(slips.drop_term, "harmful", "no Python formula in use with several terms"),
    "drop_mask": _Kind(slips.drop_mask, "harmful", "no mask and no clip in the Python in use"),
    "hollow_function": _Kind(
        components.hollow_function, "harmful", "no Python function in use that the paper speaks of"
    ),
    "change_hyperparameter": _Kind(
        hyperparameters.change_hyperparameter, "harmful", "no setting with a value that is stated"
    ),
    "remove_component": _Kind(
        components.remove_component, "harmful", "no code in use that the paper speaks of"
    ),
    "drop_experiment": _Kind(
        components.drop_experiment, "harmful", "no experiment script and no baseline"
    ),
    "remove_results": _Kind(
        claims.remove_results, "harmful", "no result files, logs, notebook outputs or tables"
    ),
    README_ONLY: _Kind(claims.readme_only, "harmful", "nothing but prose to begin with"),
    "reformat": _Kind(cosmetic.reformat, "harmless", "no Python in use that parses, and no JSON"),
    "rename_locals": _Kind(
        cosmetic.rename_locals, "harmless", "no Python function with locals that are safe to rename"
    ),
    "move_files": _Kind(moves.move_files, "harmless", "no file that is safe to move"),
    "strip_comments": _Kind(cosmetic.strip_comments, "harmless", "no comments in the code in use"),
}
_CHANGES_PER_RUNG = 4


@dataclass(frozen=True)
class Variant:
    name: str
    role: Role
    kind: str
    description: str
    changes: tuple[tuple[str, Change], ...]
    """Each with its kind. A rung has many."""
    rung: int | None = None

    @property
    def edits(self) -> list[Edit]:
        return [edit for _, change in self.changes for edit in change.edits]

    def of(self, original: Repository) -> Repository:
        return apply(original, self.edits, self.name)


@dataclass(frozen=True)
class Variants:
    original: Repository
    made: tuple[Variant, ...]
    inapplicable: Mapping[str, str]
    """The kinds that could not be made, and what was lacking."""


def derive_variants(
    repository: Repository,
    paper: Paper | None,
    *,
    seed: int = 0,
    count: int = DEFAULT_VARIANTS,
    rungs: int = DEFAULT_RUNGS,
    kinds: Sequence[str] = KINDS,
) -> Variants:
    """At most `count` single changes, taking the kinds in turn, and at most `rungs` rungs."""
    survey = Survey(repository, paper, seed)
    most = max(count, _CHANGES_PER_RUNG * rungs)
    found = {
        kind: list(islice(_sound(survey, _KINDS[kind].changes(survey)), most)) for kind in kinds
    }
    singles = [
        Variant(f"{kind}-{turn}", _KINDS[kind].role, kind, change.description, ((kind, change),))
        for turn, kind, change in islice(_in_turn(found), count)
    ]
    singles.sort(key=lambda variant: kinds.index(variant.kind))
    ladder = _ladder(found, rungs)
    inapplicable = {kind: _KINDS[kind].lack for kind in kinds if not found[kind]}
    if rungs > 1 and not ladder:
        inapplicable[LADDER] = "fewer than two harmful changes that add to each other"
    return Variants(repository, (*singles, *ladder), inapplicable)


def _sound(survey: Survey, changes: Iterable[Change]) -> Iterator[Change]:
    """No place twice, and only if all the Python that is edited still parses."""
    seen: set[Edit] = set()
    for change in changes:
        edited = {e.path for e in change.edits if e.action == "edit"} & survey.modules.keys()
        texts = ((path, edited_text(path, survey.files[path], change.edits)) for path in edited)
        if seen.isdisjoint(change.edits) and all(read_module(*text) for text in texts):
            seen.update(change.edits)
            yield change


def _in_turn(found: Mapping[str, Sequence[Change]]) -> Iterator[tuple[int, str, Change]]:
    for turn in range(max(map(len, found.values()), default=0)):
        yield from ((turn + 1, k, changes[turn]) for k, changes in found.items() if changes[turn:])


def _ladder(found: Mapping[str, Sequence[Change]], rungs: int) -> list[Variant]:
    """Each step damages something that is still whole, so every rung is worse than the last."""
    harmful = {k: c for k, c in found.items() if _KINDS[k].role == "harmful" and k != README_ONLY}
    steps: list[tuple[str, Change]] = []
    done: list[Edit] = []
    for _, kind, change in _in_turn(harmful):
        if len(steps) < _CHANGES_PER_RUNG * rungs and _adds_to(done, change):
            steps.append((kind, change))
            done += change.edits
    rungs = min(rungs, len(steps))
    if rungs < 2:
        return []
    ends = [math.ceil(len(steps) * rung / rungs) for rung in range(rungs + 1)]
    return [
        Variant(f"rung-{rung}", "rung", LADDER, _added(steps, ends, rung), tuple(steps[:end]), rung)
        for rung, end in enumerate(ends[1:], start=1)
    ]


def _adds_to(done: Sequence[Edit], change: Change) -> bool:
    """It has work left to do, and rewrites no line that an earlier step rewrote."""
    left = [edit for edit in change.edits if not any(earlier.covers(edit) for earlier in done)]
    rewritten = {(edit.path, edit.start_line, edit.end_line) for edit in done if edit.lines}
    return bool(left) and not any(
        (edit.path, edit.start_line, edit.end_line) in rewritten for edit in change.edits
    )


def _added(steps: Sequence[tuple[str, Change]], ends: Sequence[int], rung: int) -> str:
    new = "; ".join(change.description for _, change in steps[ends[rung - 1] : ends[rung]])
    return new if rung == 1 else f"All of rung-{rung - 1}; {new}"
