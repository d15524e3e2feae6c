"""The stage that writes rubrics: each setting, by each model, as often as the spec repeats."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from rubric_assets.corpus.paper import Paper
from rubric_assets.embedding import open_embedder
from rubric_assets.errors import InputError
from rubric_assets.files import code_digest, digest
from rubric_assets.generation.options import Setting
from rubric_assets.generation.refine import refine
from rubric_assets.generation.write import Estimate, estimate, generate_rubric, prompt_digest
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.session import Session
from rubric_assets.review.stored import ReviewedRubric, reviewed_rubrics
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.spec.model import NO_MODEL, Spec
from rubric_assets.study.forecast import Forecast, forecast_writing
from rubric_assets.study.guidance import (
    EXAMPLES,
    SKILL,
    SKILL_TOKENS,
    example_for,
    excluded_reason,
    load_example,
    stored_skill,
    transcript_rows,
)
from rubric_assets.study.papers import PARSED_PAPERS, load_paper, paper_hash
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.rubric_checks import RUBRIC_CHECKS
from rubric_assets.study.stage import Cell, Result, Stage, without_model
from rubric_assets.study.stored_rubrics import StoredRubric, rubric_rows, stored_rubrics
from rubric_assets.study.study import Study


@dataclass(frozen=True)
class Assignment:
    setting: Setting
    model: str
    repeat: int

    def rubric_id(self, paper: str) -> str:
        writer = f"/{self.model}/{self.repeat}" if self.setting.needs_model else ""
        return f"{paper}/{self.setting.name}{writer}"


def all_rubrics(study: Study, paper: str) -> list[StoredRubric]:
    """The reference and the imported ones, then the written and the reviewed."""
    return [*stored_rubrics(study, REFERENCES, paper), *stored_rubrics(study, RUBRICS, paper)]


def unwritten(study: Study, paper: str) -> list[tuple[Assignment, Estimate]]:
    """What models have yet to write for this paper."""
    if study.blocker(RUBRICS, paper):
        return []
    writer, written = _Writer(study, paper), {cell.key for cell in study.stored(RUBRICS, paper)}
    return [
        (assignment, writer.estimate(assignment))
        for assignment in _assignments(study.spec)
        if assignment.setting.needs_model and assignment.rubric_id(paper) not in written
    ]


def _assignments(spec: Spec) -> Iterator[Assignment]:
    for setting in spec.generate.settings:
        if not setting.needs_model:
            yield Assignment(setting, NO_MODEL, 0)
            continue
        for model in spec.generate.models:
            for repeat in range(spec.generate.repeats):
                yield Assignment(setting, model, repeat)


def _recipe(spec: Spec, assignment: Assignment) -> dict[str, object]:
    config = spec.models.get(assignment.model)
    return {
        "prompts": prompt_digest(assignment.setting, spec.generate, config),
        "model": config.identity if config else code_digest("generation"),
    }


class _Writer:
    """Plans and writes the rubrics of one paper."""

    def __init__(self, study: Study, paper: str) -> None:
        self._study = study
        self._paper = paper
        self._paper_hash = paper_hash(study, paper)
        self._example = example_for(study, paper)
        self._skill = stored_skill(study)
        self._excluded = excluded_reason(study, paper)
        self._cells: dict[str, Cell] = {}

    def plan(self) -> list[Cell]:
        for assignment in _assignments(self._study.spec):
            self._plan_written(assignment)
        reviews = reviewed_rubrics(self._study.project.reviews, self._study.spec.name, self._paper)
        latest = {review.parent_id: review.version for review in reviews}
        for review in reviews:
            self._plan_reviewed(review, latest[review.parent_id])
        return list(self._cells.values())

    def estimate(self, assignment: Assignment) -> Estimate:
        setting = assignment.setting
        example = load_example(self._example) if setting.example else None
        skill = self._skill or "step " * int(SKILL_TOKENS.high / 2)
        return estimate(
            self._parsed,
            setting,
            self._config(assignment),
            self._study.spec.generate,
            example,
            skill if setting.skill else None,
        )

    @cached_property
    def _parsed(self) -> Paper:
        return load_paper(self._study, self._paper)

    def _config(self, assignment: Assignment) -> ModelConfig:
        return self._study.spec.models[assignment.model]

    def _stored(self, rubric_id: str) -> StoredRubric | None:
        cell = self._cells.get(rubric_id)
        if stored := cell and self._study.find(RUBRICS, self._paper, cell):
            return StoredRubric.of(self._study.store, stored)
        given = stored_rubrics(self._study, REFERENCES, self._paper)
        return next((rubric for rubric in given if rubric.row.rubric_id == rubric_id), None)

    def _plan_written(self, assignment: Assignment) -> None:
        setting, base = assignment.setting, None
        inputs = {"paper": self._paper_hash, "excluded": self._excluded}
        if setting.base:
            draft = Assignment(setting.base, assignment.model, assignment.repeat)
            if not (base := self._stored(draft.rubric_id(self._paper))):
                return
            inputs["base"] = base.cell.content
        if setting.example:
            example = self._example
            inputs["example"] = digest(example.paper, example.checklist) if example else None
        if setting.skill:
            inputs["skill"] = self._skill and digest(self._skill)
        key = assignment.rubric_id(self._paper)
        compute = partial(self._write, assignment, base)
        self._cells[key] = Cell(key, inputs | _recipe(self._study.spec, assignment), compute)

    async def _write(
        self, assignment: Assignment, base: StoredRubric | None, session: Session
    ) -> Result:
        setting, repeat, model = assignment.setting, assignment.repeat, None
        if setting.needs_model:
            model = session.model(self._config(assignment), stage=RUBRICS.name, paper=self._paper)
        if setting.skill and self._skill is None:
            raise InputError("it needs the `skill` asset, which failed or is not materialized")
        if base:
            written = await refine(self._parsed, base.load(), model, open_embedder(), repeat=repeat)
        else:
            written = await generate_rubric(
                self._parsed,
                setting,
                model,
                self._study.spec.generate,
                example=load_example(self._example) if setting.example else None,
                skill=self._skill if setting.skill else None,
                repeat=repeat,
            )
        rubric_id = assignment.rubric_id(self._paper)
        rows = rubric_rows(
            written.rubric,
            paper=self._paper,
            rubric_id=rubric_id,
            setting=setting.name,
            model=assignment.model,
            repeat=repeat,
            origin="generated" if model or base else "floor",
            uses_example=setting.example,
            uses_scaffold=setting.scaffold,
            uses_skill=setting.skill,
            by_passages=written.by_passages,
            example_paper=self._example.paper if setting.example and self._example else None,
            excluded_reason=self._excluded,
            parent_id=base and base.row.rubric_id,
            # A refined rubric costs its draft too.
            call_ids=[*(base.row.call_ids if base else ()), *written.call_ids],
        )
        return Result([*rows, *transcript_rows(self._paper, rubric_id, written.transcript)])

    def _plan_reviewed(self, review: ReviewedRubric, latest: int) -> None:
        if not (parent := self._stored(review.parent_id)):
            return
        key = f"{review.parent_id}@v{review.version}"
        excluded = self._excluded if review.version == latest else "a later review replaces it"
        labels = vars(parent.row) | {
            "rubric_id": key,
            # A row of its own in the results: a review must not pass for the model's work.
            "setting": f"{parent.row.setting}-reviewed",
            "origin": "reviewed",
            "version": review.version,
            "parent_id": review.parent_id,
            "source": review.source,
            "excluded_reason": excluded,
        }
        inputs = {
            "review": rubric_digest(review.rubric),
            "parent": parent.cell.content,
            "excluded": excluded,
        }
        rows = partial(rubric_rows, review.rubric, **labels)
        self._cells[key] = Cell(key, inputs, without_model(rows))


def _forecast(study: Study, paper: str, _: Session) -> Iterator[Forecast]:
    for assignment, expected in unwritten(study, paper):
        yield forecast_writing(assignment.model, expected)


RUBRICS = Stage(
    "rubrics",
    "The rubrics written by each setting, model and repeat, and their reviewed versions.",
    lambda study, paper: _Writer(study, paper).plan(),
    needs=(PARSED_PAPERS, REFERENCES, EXAMPLES, SKILL),
    checks=RUBRIC_CHECKS,
    version=lambda study: [
        [a.rubric_id(""), _recipe(study.spec, a)] for a in _assignments(study.spec)
    ],
    models=lambda spec: spec.generate.models,
    forecast=_forecast,
)
