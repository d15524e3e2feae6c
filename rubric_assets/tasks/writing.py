"""One rubric written for one paper."""

from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.errors import InputError
from rubric_assets.generation.checklist import Written
from rubric_assets.generation.example import as_example, default_example
from rubric_assets.generation.options import EXAMPLE_SIZE, GenerateOptions, read_instructions
from rubric_assets.generation.prompting import Brief
from rubric_assets.generation.single import write_single
from rubric_assets.generation.skill import read_skill
from rubric_assets.llm.config import ModelConfig
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.tasks.models import OpenSession, Tell

_SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


class ChoiceError(InputError):
    """The choices do not go together, whatever the files hold."""


def writing_options(
    setting: str,
    max_steps: int | None,
    has_model: bool,
    prompt: Path | None,
    example: Path | None,
    skill: Path | None,
) -> GenerateOptions:
    options = _options(setting, max_steps, has_model)
    if prompt:
        options = _with_prompt(options, prompt)
    chosen = options.settings[-1]
    for flag, path, used in (("example", example, chosen.example), ("skill", skill, chosen.skill)):
        if path and not used:
            raise ChoiceError(f"the setting {chosen.name} uses no --{flag}; try --setting {flag}")
    return options


def _options(setting: str, max_steps: int | None, has_model: bool) -> GenerateOptions:
    # With no model named, `refined` starts from the floor and so needs none.
    modelless = not has_model and setting.strip().lower() == "refined"
    given = {"models": [] if modelless else ["writer"], "settings": [setting]}
    try:
        return GenerateOptions.model_validate(
            given | ({"max_steps": max_steps} if max_steps else {})
        )
    except ValidationError as error:
        message = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ChoiceError(f"--setting: {message}") from None


def _with_prompt(options: GenerateOptions, prompt: Path) -> GenerateOptions:
    chosen = options.settings[-1]
    if chosen.base or chosen.writer not in ("direct", "scaffold"):
        raise ChoiceError(f"the setting {chosen.name} takes no --prompt; try --setting direct")
    own = replace(chosen, prompt=read_instructions(prompt, "a prompt"), prompt_file=prompt)
    return options.model_copy(update={"settings": (own,)})


def read_brief(paper: Paper | Path, example: Path | None, skill: Path | None) -> Brief:
    if example and isinstance(paper, Path) and _is_own_rubric(example, paper):
        raise ChoiceError(f"{example} is this paper's own rubric; give another paper's")
    return Brief(
        read_paper(paper) if isinstance(paper, Path) else paper,
        as_example(read_rubric(example), EXAMPLE_SIZE) if example else default_example(),
        read_skill(skill) if skill else None,
    )


def _is_own_rubric(rubric: Path, paper: Path) -> bool:
    rubric, paper = rubric.resolve(), paper.resolve()
    if paper.is_dir() or paper.stem.lower() == "paper":
        folder = paper if paper.is_dir() else paper.parent
        return rubric.parent == folder and rubric.stem.lower() in ("rubric", "rubrics")
    return rubric.with_suffix("") == paper.with_suffix(".rubric")


async def write_once(
    brief: Brief,
    options: GenerateOptions,
    config: ModelConfig | None,
    open_session: OpenSession,
    tell: Tell,
) -> Written:
    if not options.settings[-1].needs_model:
        if config:
            tell(f"The setting {options.settings[-1].name} calls no model.")
        return await write_single(brief, options, None, tell)
    if config is None:
        config = ModelConfig(model=_SMALL_MODEL, provider="local", params={"temperature": 0})
        tell(
            f"No --model was given, so {_SMALL_MODEL} runs on this machine. So small a model "
            "writes poor rubrics, and takes minutes over a full paper."
        )
    async with open_session() as session:
        model = session.model(config, stage="generate", paper=brief.paper.id)
        return await write_single(brief, options, model, tell)
