"""The stages that make what writers are given besides the paper: the example and the skill."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import content_digest, digest
from rubric_assets.generation.example import as_example, default_example
from rubric_assets.generation.options import SETTINGS, Setting
from rubric_assets.generation.skill import distil, read_skill, skill_digest
from rubric_assets.generation.write import estimate, generate_rubric, writing_method
from rubric_assets.llm.interface import Message
from rubric_assets.llm.session import Session
from rubric_assets.ranges import Range
from rubric_assets.rubric.documents import parse_document
from rubric_assets.rubric.entries import build_rubric
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.writing import checklist_json
from rubric_assets.spec.model import Spec
from rubric_assets.study.cell import Cell, Paid, Reading, Result
from rubric_assets.study.forecast import Forecast, forecast_writing
from rubric_assets.study.paid_work import Distilled
from rubric_assets.study.papers import read_source, reading_of, source_signature
from rubric_assets.study.study import WHOLE_EXPERIMENT, Stage, Study
from rubric_assets.warehouse.store import PaidRecord, StoredCell
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.written import ExampleRow, SkillRow, TranscriptRow

_RECORDED = SETTINGS["scaffold"]
_SHIPPED = "/"  # in place of a paper's id, which holds no slash
SKILL_TOKENS = Range(200, 1500)


def example_for(study: Study, paper: str) -> tuple[ExampleRow, StoredCell]:
    """A paper is never its own example."""
    wanted = next((of for of, _ in _example_files(study) if of != paper), _SHIPPED)
    if not (cell := study.cell(EXAMPLES, WHOLE_EXPERIMENT, _example_key(wanted))):
        raise InputError("it needs the `examples` asset, which failed or is not materialized")
    return study.store.rows(cell, ExampleRow)[0], cell


def load_example(row: ExampleRow) -> Rubric:
    return build_rubric(parse_document(json.loads(row.checklist), "example"), "example", ())


def stored_skill(study: Study) -> tuple[str, StoredCell] | None:
    cells = study.stored(SKILL, WHOLE_EXPERIMENT)
    return next(((row.text, c) for c in cells for row in study.store.rows(c, SkillRow)), None)


def category_choices(spec: Spec) -> list[tuple[str, str]]:
    """What decides how a rubric is read and judged. A description only tells writers."""
    return sorted((category.name, category.evidence) for category in spec.own_categories)


def writer_choices(setting: Setting, name: str, spec: Spec) -> object:
    if not (config := spec.models.get(name)):
        return category_choices(spec) or None
    steps = spec.generate.max_steps if setting.scaffold and not setting.base else None
    example = spec.generate.example if setting.example else None
    return [
        config.identity,
        config.context_tokens,
        config.stepwise,
        steps,
        example and example.size,
        setting.prompt,
        *(astuple(category) for category in spec.own_categories),
    ]


def excluded_reason(study: Study, paper: str) -> str | None:
    """It holds for all of the paper's rows, so that every mean is over the same papers."""
    return "this paper supplied the skill" if paper == study.skill_paper else None


def transcript_rows(paper: str, rubric_id: str, messages: Sequence[Message]) -> list[Row]:
    return [
        TranscriptRow(
            paper=paper,
            rubric_id=rubric_id,
            position=position,
            role=message["role"],
            message=json.dumps(message, ensure_ascii=False),
        )
        for position, message in enumerate(messages)
    ]


def _example_files(study: Study) -> list[tuple[str | None, Path]]:
    """The example, then what stands in for it on its own paper; each with the paper it is of."""
    example = study.spec.generate.example
    if example is None:
        return []
    references = {paper: s.reference for paper, s in study.sources.items() if s.reference}
    if example.file:
        owner = next(
            (
                paper
                for paper, source in study.sources.items()
                if example.file == source.reference
                or source.path in example.file.parents
                or example.file.stem == paper
            ),
            None,
        )
        chosen = [(owner, example.file)]
    else:
        chosen = [(paper, references[paper]) for paper in references if paper == example.paper]
    # The skill's paper is outside the headline means already, and does not change as papers come.
    if study.skill_paper in references and study.skill_paper not in dict(chosen):
        chosen.append((study.skill_paper, references[study.skill_paper]))
    return chosen


def guidance_files(study: Study) -> list[Path]:
    """What the example and the skill are made from. A change here reaches every paper."""
    skill = study.spec.generate.skill
    recorded = study.sources.get(study.skill_paper or "")
    examples = [path for _, path in _example_files(study)]
    return [path for path in (*examples, skill and skill.file, recorded and recorded.path) if path]


def _example_key(paper: str | None) -> str:
    return "shipped" if paper == _SHIPPED else f"of {paper}" if paper else "file"


def _plan_examples(study: Study, _: str) -> list[Cell]:
    size = study.spec.generate.example.size if study.spec.generate.example else 0
    return [
        Cell(
            _example_key(paper),
            partial(_read_example, study.spec, paper, path, position, size),
            {"files": path and study.signature(path), "size": size, "position": position}
            | {"categories": [study.spec.version, category_choices(study.spec)]},
        )
        for position, (paper, path) in enumerate([*_example_files(study), (_SHIPPED, None)])
    ]


def _read_example(
    spec: Spec, paper: str | None, path: Path | None, position: int, size: int
) -> Result:
    rubric = (
        as_example(read_rubric(path, spec.known_categories), size) if path else default_example()
    )
    checklist = json.dumps(checklist_json(rubric))
    row = ExampleRow(paper=paper if path else None, position=position, checklist=checklist)
    files = [path] if path else []
    source = digest(row.paper, content_digest(*files), path and size, *category_choices(spec))
    return Result([row], Reading(digest(row.paper, checklist), source, files))


def _plan_skill(study: Study, _: str) -> list[Cell]:
    spec = study.spec
    if spec.generate.skill and (file := spec.generate.skill.file):
        return [Cell("file", partial(_read_skill, file), {"files": study.signature(file)})]
    paper, name = study.skill_paper, spec.skill_model
    if paper is None or name is None:
        return []
    source = study.sources[paper]
    read = Cell(
        f"{paper}, as read",
        lambda: Result([], reading_of(source, read_source(source))),
        {"files": source_signature(study, paper)},
    )
    if not (files := study.find(SKILL, WHOLE_EXPERIMENT, read)):
        return [read]
    example, example_cell = example_for(study, paper)
    config = spec.models[name]
    prompts = (
        writing_method(_RECORDED, config, spec.version, spec.own_categories),
        skill_digest(config),
    )
    paid = Paid(
        Distilled,
        partial(_record_and_distil, study, paper, name, example),
        {"files": files, "example": example_cell},
        lambda spec: writer_choices(_RECORDED, spec.skill_model or "", spec),
        f"skill-{digest(prompts)[:6]}",
    )
    return [read, Cell(paper, partial(_skill_rows, paper, name), {"model": name}, paid)]


def _read_skill(file: Path) -> Result:
    row = SkillRow(paper=None, model=None, text=read_skill(file), call_ids=[])
    return Result([row], Reading(digest(row.text), content_digest(file), [file]))


async def _record_and_distil(
    study: Study, paper: str, name: str, example: ExampleRow, session: Session
) -> Distilled:
    study.remember_skill_paper(paper)
    model = session.model(study.spec.models[name], stage=SKILL.name, paper=paper)
    parsed, options = read_source(study.sources[paper]), study.spec.generate
    recorded = await generate_rubric(
        parsed,
        _RECORDED,
        model,
        options,
        example=load_example(example),
        categories=study.spec.own_categories,
    )
    skill = await distil(model, recorded.transcript)
    return Distilled(skill.value, recorded.transcript, (*recorded.call_ids, *skill.call_ids))


def _skill_rows(paper: str, name: str, skill: Distilled, record: PaidRecord) -> Result:
    row = SkillRow(paper=paper, model=name, text=skill.text, call_ids=list(skill.call_ids))
    transcript = transcript_rows(paper, f"{paper}/skill-recording", skill.transcript)
    return Result([row, *transcript], Reading(digest(skill.text), record.content))


def _forecast_skill(study: Study, _: str, session: Session) -> Iterator[Forecast]:
    paper, name = study.skill_paper, study.spec.skill_model
    if (
        paper is None
        or name is None
        or not any(c.paid for c in study.pending(SKILL, WHOLE_EXPERIMENT))
    ):
        return
    config, parsed = study.spec.models[name], read_source(study.sources[paper])
    example = load_example(example_for(study, paper)[0])
    recording = forecast_writing(
        name, estimate(parsed, _RECORDED, config, study.spec.generate, example, None)
    )
    yield recording
    # The distiller reads the run once, which is at most what the run itself read.
    transcript = Range(0, min(recording.input_tokens.high, config.context_tokens))
    yield Forecast(name, Range(1, 2), transcript, SKILL_TOKENS)


EXAMPLES = Stage(
    "examples",
    "The checklist that writers see as an example, and its stand-in on its own paper.",
    _plan_examples,
    per_paper=False,
    applies=lambda spec: bool(spec.skill_model) or any(s.example for s in spec.generate.settings),
    options=lambda spec: spec.generate.model_dump(mode="json", include={"example"}),
)
SKILL = Stage(
    "skill",
    "The written procedure, distilled from one recorded scaffolded run or given as a file.",
    _plan_skill,
    needs=(EXAMPLES,),
    per_paper=False,
    applies=lambda spec: any(setting.skill for setting in spec.generate.settings),
    options=lambda spec: [
        spec.generate.model_dump(mode="json", include={"skill"}),
        writer_choices(_RECORDED, spec.skill_model or "", spec),
    ],
    models=lambda spec: filter(None, [spec.skill_model]),
    forecast=_forecast_skill,
    writes=True,
)
