"""The stage that writes rubrics: each setting, by each model, as often as the spec repeats."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from rubric_assets.corpus.paper import Paper
from rubric_assets.embedding import open_embedder
from rubric_assets.errors import InputError, RepliesPendingError, RubricsError
from rubric_assets.files import digest
from rubric_assets.generation.options import Setting
from rubric_assets.generation.refine import refine
from rubric_assets.generation.write import (
    Estimate,
    Written,
    estimate,
    generate_rubric,
    writing_method,
)
from rubric_assets.llm.session import Session
from rubric_assets.review.stored import ReviewedRubric
from rubric_assets.rubric.identity import ancestors_json, rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.spec.model import NO_MODEL, Spec
from rubric_assets.study.cell import Cell, Paid, Reading, Result, failing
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
    writer_choices,
)
from rubric_assets.study.papers import PARSED_PAPERS, load_paper, paper_cell
from rubric_assets.study.references import REFERENCES
from rubric_assets.study.reviewed import reviewed_versions
from rubric_assets.study.rubric_checks import RUBRIC_CHECKS
from rubric_assets.study.stored_rubrics import StoredRubric, rubric_rows, stored_rubrics
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study
from rubric_assets.warehouse.store import PaidRecord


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


def to_be_written(study: Study, paper: str) -> list[tuple[Assignment, Estimate]]:
    """What a run would have models write for this paper."""
    if study.blocker(RUBRICS, paper):
        return []
    writer, skill = _Writer(study, paper), stored_skill(study)

    def is_due(assignment: Assignment) -> bool:
        setting = assignment.setting
        return (
            study.is_due(study.cell(RUBRICS, paper, assignment.rubric_id(paper)))
            or bool(setting.skill and skill and study.is_due(skill[1]))
            or bool(setting.base and is_due(replace(assignment, setting=setting.base)))
        )

    return [
        (assignment, writer.estimate(assignment))
        for assignment in _assignments(study.spec)
        if assignment.setting.needs_model and is_due(assignment)
    ]


def _assignments(spec: Spec) -> Iterator[Assignment]:
    for setting in spec.generate.settings:
        if not setting.needs_model:
            yield Assignment(setting, NO_MODEL, 0)
            continue
        for model in spec.generate.models:
            for repeat in range(spec.generate.repeats):
                yield Assignment(setting, model, repeat)


class _Writer:
    """Plans and writes the rubrics of one paper."""

    def __init__(self, study: Study, paper: str) -> None:
        self._study, self._paper = study, paper
        self._skill = stored_skill(study)
        self._excluded = excluded_reason(study, paper)
        self._cells: dict[str, Cell] = {}

    def plan(self) -> list[Cell]:
        for assignment in _assignments(self._study.spec):
            key = assignment.rubric_id(self._paper)
            try:
                self._plan_written(key, assignment)
            except RubricsError as error:
                self._cells[key] = failing(key, error)
        given = stored_rubrics(self._study, REFERENCES, self._paper)
        for parent in (*given, *filter(None, map(self._stored, list(self._cells)))):
            reviews = reviewed_versions(self._study, self._paper, parent)
            for review in reviews:
                self._plan_reviewed(review, parent, is_latest=review is reviews[-1])
        return list(self._cells.values())

    def estimate(self, assignment: Assignment) -> Estimate:
        setting, spec = assignment.setting, self._study.spec
        skill = self._skill[0] if self._skill else "step " * int(SKILL_TOKENS.high / 2)
        config, example = spec.models[assignment.model], self._example(setting)
        return estimate(
            self._parsed,
            setting,
            config,
            spec.generate,
            example,
            skill if setting.skill else None,
            spec.own_categories,
        )

    @cached_property
    def _parsed(self) -> Paper:
        return load_paper(self._study, self._paper)

    def _example(self, setting: Setting) -> Rubric | None:
        return load_example(example_for(self._study, self._paper)[0]) if setting.example else None

    def _stored(self, rubric_id: str) -> StoredRubric | None:
        cell = self._cells.get(rubric_id)
        stored = cell and self._study.find(RUBRICS, self._paper, cell)
        return StoredRubric.of(self._study.store, stored) if stored else None

    def _plan_written(self, key: str, assignment: Assignment) -> None:
        setting, base, example_paper = assignment.setting, None, None
        built_on = {"paper": paper_cell(self._study, self._paper)}
        if setting.base:
            draft = replace(assignment, setting=setting.base)
            if not (base := self._stored(draft.rubric_id(self._paper))):
                return
            built_on["base"] = base.cell
        if setting.example:
            example, built_on["example"] = example_for(self._study, self._paper)
            example_paper = example.paper
        if setting.skill:
            if not self._skill:
                raise _without_skill(self._study)
            built_on["skill"] = self._skill[1]
        paid = Paid(
            Written,
            partial(self._write, assignment, base),
            built_on,
            partial(writer_choices, setting, assignment.model),
            writing_method(
                setting,
                self._study.spec.models.get(assignment.model),
                self._study.spec.version,
                self._study.spec.own_categories,
            ),
            setting.needs_model,
        )
        inputs = {"excluded": self._excluded, "draft": base and base.cell.content}
        self._cells[key] = Cell(
            key, partial(self._rows, assignment, base, example_paper), inputs, paid
        )

    async def _write(
        self, assignment: Assignment, base: StoredRubric | None, session: Session
    ) -> Written:
        setting, repeat, model, spec = assignment.setting, assignment.repeat, None, self._study.spec
        if setting.needs_model:
            model = session.model(
                spec.models[assignment.model], stage=RUBRICS.name, paper=self._paper
            )
        if base:
            return await refine(
                self._parsed,
                base.load(),
                model,
                open_embedder(),
                repeat=repeat,
                spec_version=spec.version,
                categories=spec.own_categories,
            )
        return await generate_rubric(
            self._parsed,
            setting,
            model,
            spec.generate,
            example=self._example(setting),
            skill=self._skill[0] if setting.skill and self._skill else None,
            repeat=repeat,
            categories=spec.own_categories,
        )

    def _rows(
        self,
        assignment: Assignment,
        base: StoredRubric | None,
        example_paper: str | None,
        written: Written,
        record: PaidRecord,
    ) -> Result:
        setting, rubric_id = assignment.setting, assignment.rubric_id(self._paper)
        rows = rubric_rows(
            written.rubric,
            paper=self._paper,
            rubric_id=rubric_id,
            setting=setting.name,
            model=assignment.model,
            repeat=assignment.repeat,
            origin="generated" if setting.needs_model or base else "floor",
            uses_example=setting.example,
            uses_scaffold=setting.scaffold,
            uses_skill=setting.skill,
            by_passages=written.by_passages,
            example_paper=example_paper,
            excluded_reason=self._excluded,
            parent_id=base and base.row.rubric_id,
            method=record.method,
            # A refined rubric costs its draft too.
            call_ids=list(dict.fromkeys([*(base.row.call_ids if base else ()), *written.call_ids])),
        )
        rows += transcript_rows(self._paper, rubric_id, written.transcript)
        return Result(rows, Reading(rubric_digest(written.rubric), record.content))

    def _plan_reviewed(self, review: ReviewedRubric, parent: StoredRubric, is_latest: bool) -> None:
        key = f"{parent.row.rubric_id}@v{review.version}"
        excluded = self._excluded if is_latest else "a later review replaces it"
        labels = vars(parent.row) | {
            "rubric_id": key,
            # A row of its own in the results: a review must not pass for the model's work.
            "setting": f"{parent.row.setting}-reviewed",
            "origin": "reviewed",
            "version": review.version,
            "parent_id": parent.row.rubric_id,
            "source": review.source,
            "excluded_reason": excluded,
        }
        source = digest(
            review.rubric.scale,
            [
                (c.id, c.text, c.weight, c.category, c.quote, ancestors_json(c.ancestors))
                for c in review.rubric.criteria
            ],
        )
        reading = Reading(rubric_digest(review.rubric), source)
        self._cells[key] = Cell(
            key,
            lambda: Result(rubric_rows(review.rubric, **labels), reading),
            {
                "review": reading.hash,
                "original": parent.cell.readings,
                "aliases": parent.cell.aliases,
                "parent": parent.cell.content,
                "excluded": excluded,
            },
        )


def _without_skill(study: Study) -> RubricsError:
    attempt = study.attempt(SKILL, WHOLE_EXPERIMENT)
    if attempt and any(failure.waiting for failure in attempt.failures):
        return RepliesPendingError("it needs the `skill` asset, which waits for replies")
    return InputError("it needs the `skill` asset, which failed or is not materialized")


def _forecast(study: Study, paper: str, _: Session) -> Iterator[Forecast]:
    for assignment, expected in to_be_written(study, paper):
        yield forecast_writing(assignment.model, expected)


RUBRICS = Stage(
    "rubrics",
    "The rubrics written by each setting, model and repeat, and their reviewed versions.",
    lambda study, paper: _Writer(study, paper).plan(),
    needs=(PARSED_PAPERS, REFERENCES, EXAMPLES, SKILL),
    checks=RUBRIC_CHECKS,
    options=lambda spec: [
        [a.rubric_id(""), writer_choices(a.setting, a.model, spec)] for a in _assignments(spec)
    ],
    models=lambda spec: spec.generate.models,
    forecast=_forecast,
    writes=True,
)
