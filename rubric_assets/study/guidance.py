"""The stages that make what writers are given besides the paper: the example and the skill."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import code_digest, digest
from rubric_assets.generation.example import as_example, default_example
from rubric_assets.generation.options import SETTINGS, ExampleOptions
from rubric_assets.generation.skill import distil, read_skill, skill_digest
from rubric_assets.generation.write import estimate, generate_rubric, prompt_digest
from rubric_assets.llm.interface import Message
from rubric_assets.llm.session import Session
from rubric_assets.ranges import Range
from rubric_assets.rubric.documents import parse_document
from rubric_assets.rubric.entries import build_rubric
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.writing import checklist_json
from rubric_assets.study.forecast import Forecast, forecast_writing
from rubric_assets.study.papers import read_source, source_signature
from rubric_assets.study.stage import WHOLE_EXPERIMENT, Cell, Result, Stage, without_model
from rubric_assets.study.study import Study
from rubric_assets.warehouse.tables import Row
from rubric_assets.warehouse.tables.written import ExampleRow, SkillRow, TranscriptRow

_RECORDED = SETTINGS["scaffold"]
SKILL_TOKENS = Range(200, 1500)


def example_for(study: Study, paper: str) -> ExampleRow | None:
    """A paper is never its own example. None while the examples are not materialized."""
    rows = study.rows(EXAMPLES, WHOLE_EXPERIMENT, ExampleRow)
    return next((row for row in rows if row.paper != paper), None)


def load_example(row: ExampleRow | None) -> Rubric:
    if row is None:
        raise InputError("it needs the `examples` asset, which failed or is not materialized")
    return build_rubric(parse_document(json.loads(row.checklist), "example"), "example")


def stored_skill(study: Study) -> str | None:
    return next((row.text for row in study.rows(SKILL, WHOLE_EXPERIMENT, SkillRow)), None)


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


def _plan_examples(study: Study, _: str) -> list[Cell]:
    files, options = _example_files(study), study.spec.generate.example
    inputs = {
        "files": [[paper, study.signature(path)] for paper, path in files],
        "size": options and options.size,
        "shipped": digest(checklist_json(default_example())),
        "code": code_digest("rubric"),
    }
    return [Cell("examples", inputs, without_model(partial(_example_rows, files, options)))]


def _example_rows(
    files: list[tuple[str | None, Path]], options: ExampleOptions | None
) -> list[Row]:
    examples = [
        (paper, as_example(read_rubric(path), options.size)) for paper, path in files if options
    ]
    return [
        ExampleRow(paper=paper, position=position, checklist=json.dumps(checklist_json(rubric)))
        for position, (paper, rubric) in enumerate([*examples, (None, default_example())])
    ]


def _plan_skill(study: Study, _: str) -> list[Cell]:
    spec = study.spec
    if spec.generate.skill and (file := spec.generate.skill.file):
        rows = without_model(
            lambda: [SkillRow(paper=None, model=None, text=read_skill(file), call_ids=[])]
        )
        return [Cell("file", {"files": study.signature(file)}, rows)]
    paper, name = study.skill_paper, spec.skill_model
    if paper is None or name is None:
        return []
    example = example_for(study, paper)
    inputs = {
        "files": source_signature(study, paper),
        "example": example and digest(example.checklist),
        "recipe": _skill_version(study),
    }
    return [Cell(paper, inputs, partial(_record_and_distil, study, paper, name))]


async def _record_and_distil(study: Study, paper: str, name: str, session: Session) -> Result:
    study.remember_skill_paper(paper)
    model = session.model(study.spec.models[name], stage=SKILL.name, paper=paper)
    recorded = await generate_rubric(
        read_source(study.sources[paper]),
        _RECORDED,
        model,
        study.spec.generate,
        example=load_example(example_for(study, paper)),
    )
    skill = await distil(model, recorded.transcript)
    call_ids = [*recorded.call_ids, *skill.call_ids]
    return Result(
        [
            SkillRow(paper=paper, model=name, text=skill.value, call_ids=call_ids),
            *transcript_rows(paper, f"{paper}/skill-recording", recorded.transcript),
        ]
    )


def _skill_version(study: Study) -> object:
    name = study.spec.skill_model
    if name is None:
        return None
    config = study.spec.models[name]
    prompts = prompt_digest(_RECORDED, study.spec.generate, config)
    return {"name": name, "model": config.identity, "prompts": [prompts, skill_digest(config)]}


def _forecast_skill(study: Study, _: str, session: Session) -> Iterator[Forecast]:
    paper, name = study.skill_paper, study.spec.skill_model
    if paper is None or name is None or not study.pending(SKILL, WHOLE_EXPERIMENT):
        return
    config, parsed = study.spec.models[name], read_source(study.sources[paper])
    example = load_example(example_for(study, paper))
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
    version=lambda study: [cell.inputs for cell in _plan_examples(study, WHOLE_EXPERIMENT)],
)
SKILL = Stage(
    "skill",
    "The written procedure, distilled from one recorded scaffolded run or given as a file.",
    _plan_skill,
    needs=(EXAMPLES,),
    per_paper=False,
    applies=lambda spec: any(setting.skill for setting in spec.generate.settings),
    version=lambda study: [study.skill_paper, _skill_version(study)],
    models=lambda spec: filter(None, [spec.skill_model]),
    forecast=_forecast_skill,
)
