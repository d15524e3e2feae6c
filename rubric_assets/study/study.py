"""One experiment: what its spec and files call for, and how much of that is stored."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rubric_assets.corpus.discovery import find_papers
from rubric_assets.corpus.paper import PaperSource
from rubric_assets.errors import InputError
from rubric_assets.files import digest, file_signature, write_atomic
from rubric_assets.llm.session import Session
from rubric_assets.project import Project
from rubric_assets.spec.loading import SpecFile
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Cell, Stage, failing
from rubric_assets.warehouse.store import Address, Attempt, ResultStore, RowType, StoredCell


@dataclass(frozen=True)
class Replay:
    """How a run treats the stored responses."""

    offline: bool = False
    ask_again: bool = False


class Study:
    """It looks at each input file once, so make a new one to see later changes."""

    def __init__(self, spec_file: SpecFile, project: Project, replay: Replay | None = None) -> None:
        self.spec_file = spec_file
        self.spec = spec_file.spec
        self.project = project
        self.replay = replay or Replay()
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

    def session(self, warn: Callable[[str], None] = lambda _: None, **overrides: bool) -> Session:
        return Session(
            self.project.responses,
            experiment=self.spec.name,
            budget_usd=self.spec.budget_usd,
            warn=warn,
            **vars(self.replay) | overrides,
        )

    def partitions(self, stage: Stage) -> list[str]:
        return self.papers if stage.per_paper else [WHOLE_EXPERIMENT]

    def signature(self, path: Path) -> str:
        if path not in self._signatures:
            self._signatures[path] = file_signature(path)
        return self._signatures[path]

    def plan(self, stage: Stage, paper: str) -> dict[str, Cell]:
        """The cells called for, by id."""
        if not stage.applies(self.spec) or self.blocker(stage, paper):
            return {}
        try:
            cells = stage.plan(self, address_of(stage, paper).paper)
        except InputError as error:
            # As a cell that fails, it is reported like any other and holds up no other paper.
            cells = [Cell(paper or stage.name, {"error": str(error)}, failing(error))]
        return {self._id(stage, paper, cell): cell for cell in cells}

    def pending(self, stage: Stage, paper: str) -> dict[str, Cell]:
        found = self._find(stage, paper)
        return {
            cell_id: cell
            for cell_id, cell in self.plan(stage, paper).items()
            if not (stored := found.get(cell_id)) or stored.unfinished
        }

    def find(self, stage: Stage, paper: str, cell: Cell) -> StoredCell | None:
        """For a stage whose cells build on others of its own."""
        return self.store.find(address_of(stage, paper), self._id(stage, paper, cell))

    def stored(self, stage: Stage, paper: str) -> list[StoredCell]:
        return [cell for cell in self._find(stage, paper).values() if cell]

    def rows(self, stage: Stage, paper: str, row_type: type[RowType]) -> list[RowType]:
        cells = self.stored(stage, paper)
        return [row for cell in cells for row in self.store.rows(cell, row_type)]

    def state(self, stage: Stage, paper: str) -> str:
        """Changes whenever the partition's cells do."""
        found = self._find(stage, paper)
        return digest([(cell_id, cell and cell.content) for cell_id, cell in found.items()])

    def attempt(self, stage: Stage, paper: str) -> Attempt | None:
        """The latest materialization, if it was of the cells that are called for now."""
        attempt = self.store.attempt(address_of(stage, paper))
        return attempt if attempt and attempt.state == self.state(stage, paper) else None

    def is_done(self, stage: Stage, paper: str) -> bool:
        cells = self._find(stage, paper).values()
        return (
            all(cell and not cell.unfinished for cell in cells)
            and self.attempt(stage, paper) is not None
            and not self.failed_a_check(stage, paper)
        )

    def failed_a_check(self, stage: Stage, paper: str) -> bool:
        attempt = self.attempt(stage, paper) if stage.checks else None
        return attempt is not None and any(c.blocking and not c.passed for c in attempt.checks)

    def blocker(self, stage: Stage, paper: str) -> Stage | None:
        """The earlier stage of this paper that is missing or has failed a blocking check."""
        if not stage.per_paper:
            return None
        for need in _per_paper_ancestors(stage):
            incomplete = need.strict and not all(self._find(need, paper).values())
            if incomplete or self.failed_a_check(need, paper):
                return need
        return None

    def current(self, stage: Stage) -> Iterable[StoredCell]:
        """The stage's cells over all papers, without those that a check holds back."""
        for paper in self.partitions(stage):
            if not self.failed_a_check(stage, paper):
                yield from self.stored(stage, paper)

    def forget(self, stage: Stage, paper: str) -> None:
        """Look at the store again for all that may depend on this partition."""
        if stage.per_paper:
            self._found.pop(paper, None)
            self._found.pop(WHOLE_EXPERIMENT, None)
            return
        for found in self._found.values():
            for later in [known for known in found if stage in (known, *ancestors(known))]:
                del found[later]

    def _id(self, stage: Stage, paper: str, cell: Cell) -> str:
        address = address_of(stage, paper)
        return digest(self.spec.name, address.asset, address.paper, cell.key, cell.inputs)

    def _find(self, stage: Stage, paper: str) -> dict[str, StoredCell | None]:
        address = address_of(stage, paper)
        if stage not in self._found.get(address.paper, {}):
            found = {
                cell_id: self.store.find(address, cell_id) for cell_id in self.plan(stage, paper)
            }
            self._found.setdefault(address.paper, {})[stage] = found
        return self._found[address.paper][stage]


def address_of(stage: Stage, paper: str) -> Address:
    return Address(asset=stage.name, paper=paper if stage.per_paper else WHOLE_EXPERIMENT)


def ancestors(stage: Stage) -> list[Stage]:
    """All that the stage needs, earliest first."""
    return list(dict.fromkeys(s for need in stage.needs for s in (*ancestors(need), need)))


def _per_paper_ancestors(stage: Stage) -> list[Stage]:
    return [need for need in ancestors(stage) if need.per_paper]
