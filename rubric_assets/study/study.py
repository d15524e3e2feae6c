"""One experiment: what its spec and files call for, and how much of that is stored."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rubric_assets.corpus.discovery import find_papers
from rubric_assets.corpus.paper import PaperSource
from rubric_assets.errors import InputError
from rubric_assets.files import code_digest, digest, file_signature, write_atomic
from rubric_assets.llm.session import Session
from rubric_assets.project import Project
from rubric_assets.spec.loading import SpecFile
from rubric_assets.spec.model import Spec
from rubric_assets.study.cell import Cell, failing
from rubric_assets.study.forecast import Forecast
from rubric_assets.warehouse.store import (
    Address,
    Attempt,
    PaidRecord,
    ResultStore,
    RowType,
    StoredCell,
)

WHOLE_EXPERIMENT = ""
"""Stands in for the paper in a stage that is not partitioned."""


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    records: Callable[["Study", "Stage", str], list[dict[str, Any]]]
    """The rows to check. The `where` of each tells a user which row it is."""
    expectations: Sequence[tuple[str, Mapping[str, Any]]]
    """Classes of `great_expectations.expectations` by name, since that takes seconds to import."""
    blocking: bool = True
    refuses: Callable[[Exception], bool] = lambda _: False
    """Whether an input was refused for this fault, so that it has no rows to check."""


@dataclass(frozen=True, eq=False)
class Stage:
    """Becomes one Dagster asset. For one paper, it is a list of cells."""

    name: str
    description: str
    plan: Callable[["Study", str], list[Cell]]
    """The cells that a paper calls for, given what is stored. It must be cheap and free."""
    needs: tuple["Stage", ...] = ()
    per_paper: bool = True
    strict: bool = False
    """One failed cell stops the paper's later stages."""
    checks: tuple[Check, ...] = ()
    applies: Callable[[Spec], bool] = lambda _: True
    options: Callable[[Spec], object] = lambda _: None
    """Dagster shows the asset as stale when these change."""
    models: Callable[[Spec], Iterable[str]] = lambda _: ()
    """The entries of the spec's `models` that it calls."""
    forecast: Callable[["Study", str, Session], Iterable[Forecast]] | None = None
    """The calls of the pending cells. None for a stage that calls no model."""
    writes: bool = False
    """Later calls depend on what it writes, so `plan` replays its stored replies."""

    @cached_property
    def ancestors(self) -> list["Stage"]:
        """All that it needs, earliest first."""
        return list(dict.fromkeys(s for need in self.needs for s in (*need.ancestors, need)))

    def address(self, paper: str) -> Address:
        return Address(asset=self.name, paper=paper if self.per_paper else WHOLE_EXPERIMENT)


@dataclass(frozen=True)
class RunMode:
    offline: bool = False
    ask_again: bool = False
    upgrade: bool = False


class Study:
    """It looks at each input file once, so make a new one to see later changes."""

    def __init__(self, spec_file: SpecFile, project: Project, mode: RunMode | None = None) -> None:
        self.spec_file = spec_file
        self.spec = spec_file.spec
        self.project = project
        self.mode = mode or RunMode()
        self.store = ResultStore(project, self.spec.name)
        self._signatures: dict[Path, str] = {}
        self._found: dict[str, dict[Stage, dict[str, StoredCell | None]]] = {}

    @cached_property
    def sources(self) -> dict[str, PaperSource]:
        """Every paper in the folder, as the example and the skill may use one left out."""
        return {source.id: source for source in find_papers(self.spec.papers.path)}

    @cached_property
    def papers(self) -> list[str]:
        only = self.spec.papers.only
        return [paper for paper in self.sources if only is None or paper in only]

    @cached_property
    def skill_paper(self) -> str | None:
        """The paper of the run that the skill is distilled from."""
        skill = self.spec.generate.skill
        if self.spec.skill_model is None:
            return None
        if skill and skill.paper:
            return skill.paper
        # The spec names none. Keep the earlier choice, or a new paper could cost a whole study.
        choice = self.project.skill_choice(self.spec.name)
        earlier = [json.loads(choice.read_bytes())["paper"]] if choice.exists() else []
        return next((p for p in (*earlier, *self.papers) if p in self.sources), None)

    def remember_skill_paper(self, paper: str) -> None:
        choice = {"format": 1, "paper": paper}
        write_atomic(self.project.skill_choice(self.spec.name), json.dumps(choice))

    def session(self, warn: Callable[[str], None] = lambda _: None, **overrides: Any) -> Session:
        flags: dict[str, Any] = {"offline": self.mode.offline, "ask_again": self.mode.ask_again}
        return Session(
            self.project.responses,
            experiment=self.spec.name,
            budget_usd=self.spec.budget_usd,
            warn=warn,
            **flags | overrides,
        )

    def partitions(self, stage: Stage) -> list[str]:
        return self.papers if stage.per_paper else [WHOLE_EXPERIMENT]

    def signature(self, path: Path) -> str:
        if path not in self._signatures:
            self._signatures[path] = file_signature(path)
        return self._signatures[path]

    def plan(self, stage: Stage, paper: str) -> list[Cell]:
        if not stage.applies(self.spec) or self.blocker(stage, paper):
            return []
        try:
            return stage.plan(self, stage.address(paper).paper)
        except InputError as error:
            return [failing(paper or stage.name, error)]

    def pending(self, stage: Stage, paper: str) -> list[Cell]:
        found = self._find(stage, paper)
        return [cell for cell in self.plan(stage, paper) if self.is_due(found.get(cell.key))]

    def is_due(self, stored: StoredCell | None) -> bool:
        if stored is None or stored.failed:
            return True
        # Asking again by today's method would pay anew for the verdicts that it does have.
        return self.mode.upgrade if stored.outdated else bool(stored.unfinished)

    def paid_id(self, stage: Stage, paper: str, cell: Cell) -> str:
        inputs = cell.paid and cell.paid.inputs(self.spec)
        return digest(self.spec.name, stage.name, stage.address(paper).paper, cell.key, inputs)

    def find_paid(self, stage: Stage, paper: str, cell: Cell) -> PaidRecord | None:
        return self.store.find_paid(stage.address(paper), self.paid_id(stage, paper, cell))

    def cell_id(self, stage: Stage, paper: str, cell: Cell, record: PaidRecord | None) -> str:
        return digest(self.paid_id(stage, paper, cell), cell.inputs, record and record.content)

    def find(self, stage: Stage, paper: str, cell: Cell) -> StoredCell | None:
        """The cell as stored, if today's code derived it from the files as they are."""
        record = self.find_paid(stage, paper, cell) if cell.paid else None
        stored = self.store.find(stage.address(paper), self.cell_id(stage, paper, cell, record))
        if stored is None or stored.code != code_digest():
            return None
        if cell.paid and record and cell.paid.outdates(record) != stored.outdated:
            return None
        changed = any(self.signature(Path(p)) != seen for p, seen in stored.signatures.items())
        return None if changed else stored

    def stored(self, stage: Stage, paper: str) -> list[StoredCell]:
        return [cell for cell in self._find(stage, paper).values() if cell]

    def cell(self, stage: Stage, paper: str, key: str) -> StoredCell | None:
        return self._find(stage, paper).get(key)

    def editions(self, stage: Stage, paper: str, key: str) -> set[str]:
        """Each content hash that releases have given to this input, as its files are now."""
        return set(cell.readings) if (cell := self.cell(stage, paper, key)) else set()

    def rows(self, stage: Stage, paper: str, row_type: type[RowType]) -> list[RowType]:
        cells = self.stored(stage, paper)
        return [row for cell in cells for row in self.store.rows(cell, row_type)]

    def state(self, stage: Stage, paper: str) -> str:
        """Changes whenever the partition's cells do."""
        found = self._find(stage, paper).items()
        return digest(
            code_digest(), [(key, cell and [cell.id, cell.content]) for key, cell in found]
        )

    def attempt(self, stage: Stage, paper: str) -> Attempt | None:
        """The latest materialization, if it was of the cells that are called for now."""
        attempt = self.store.attempt(stage.address(paper))
        return attempt if attempt and attempt.state == self.state(stage, paper) else None

    def is_done(self, stage: Stage, paper: str) -> bool:
        if any(map(self.is_due, self._find(stage, paper).values())):
            return False
        attempt = self.attempt(stage, paper)
        return bool(attempt and not attempt.failures) and not self.failed_a_check(stage, paper)

    def failed_a_check(self, stage: Stage, paper: str) -> bool:
        attempt = self.attempt(stage, paper) if stage.checks else None
        return attempt is not None and any(c.blocking and not c.passed for c in attempt.checks)

    def blocker(self, stage: Stage, paper: str) -> Stage | None:
        """The earlier stage of this paper that is missing or has failed a blocking check."""
        for need in stage.ancestors if stage.per_paper else ():
            incomplete = need.strict and not all(self._find(need, paper).values())
            if need.per_paper and (incomplete or self.failed_a_check(need, paper)):
                return need
        return None

    def current(self, stage: Stage) -> Iterable[StoredCell]:
        """The stage's cells over all papers, without those that a check holds back."""
        for paper in self.partitions(stage):
            if not self.failed_a_check(stage, paper):
                yield from self.stored(stage, paper)

    def forget(self, stage: Stage, paper: str) -> None:
        """Look at the store again for all that may depend on this partition."""
        for place in (paper, WHOLE_EXPERIMENT) if stage.per_paper else tuple(self._found):
            found = self._found.get(place, {})
            for later in [known for known in found if stage in (known, *known.ancestors)]:
                del found[later]

    def forget_all(self) -> None:
        self._found.clear()

    def _find(self, stage: Stage, paper: str) -> dict[str, StoredCell | None]:
        paper = stage.address(paper).paper
        if stage not in self._found.get(paper, {}):
            found = {cell.key: self.find(stage, paper, cell) for cell in self.plan(stage, paper)}
            self._found.setdefault(paper, {})[stage] = found
        return self._found[paper][stage]
