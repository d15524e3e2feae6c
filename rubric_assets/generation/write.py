"""Writing one rubric in one setting, what that will take, and the name of the method."""

from dataclasses import replace
from importlib import import_module

from rubric_assets.corpus.paper import Paper
from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.generation.checklist import Written
from rubric_assets.generation.example import default_example
from rubric_assets.generation.extract import extract
from rubric_assets.generation.options import SETTINGS, GenerateOptions, Setting
from rubric_assets.generation.prompting import Brief, template, told_unread
from rubric_assets.generation.skill import SKILL_TOKENS
from rubric_assets.generation.writer import Estimate, Writer
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model
from rubric_assets.ranges import Range
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.own_categories import OwnCategories, sorted_into

__all__ = ["Estimate", "Written", "estimate", "generate_rubric", "writing_method"]

# Raise it when the same paper and prompts would give another rubric.
_RULES_VERSION = 1


async def generate_rubric(
    paper: Paper,
    setting: Setting,
    model: Model | None,
    options: GenerateOptions,
    *,
    example: Rubric | None = None,
    skill: str | None = None,
    repeat: int = 0,
    categories: OwnCategories = (),
) -> Written:
    """`example` and `skill` are used where the setting has them, and are then required."""
    if setting.base:
        raise ValueError(f"{setting.name} is made by refine(), from {setting.base.name}'s rubric")
    if not any(section.text.strip() for section in paper.sections):
        raise InputError(f"{paper.id}: the paper has no text to write a rubric from")
    if not setting.needs_model:
        return Written(sorted_into(extract(paper), categories))
    if model is None or (setting.example and not example) or (setting.skill and not skill):
        raise ValueError(f"the setting {setting.name} lacks its model, its example or its skill")
    brief = replace(_brief(paper, setting, options, example, skill, categories), repeat=repeat)
    written = await _writer(setting, model.config).write(brief, model)
    return replace(written, rubric=sorted_into(written.rubric, categories))


def estimate(
    paper: Paper,
    setting: Setting,
    config: ModelConfig | None,
    options: GenerateOptions,
    example: Rubric | None = None,
    skill: str | None = None,
    categories: OwnCategories = (),
) -> Estimate:
    """For one rubric. An example or a skill that is not known yet is taken at a usual size."""
    if config is None or not setting.needs_model:
        count = len(extract(paper).criteria)
        criteria = Range(count // 2, count * 3 // 2) if setting.base else Range.exactly(count)
        return Estimate(Range(), Range(), Range(), criteria)
    if setting.base:
        return _refining(estimate(paper, SETTINGS["direct"], config, options), config)
    unknown_skill = "step " * min(SKILL_TOKENS // 2, config.context_tokens // 20)
    brief = _brief(
        paper, setting, options, example or default_example(), skill or unknown_skill, categories
    )
    return _writer(setting, config).estimate(brief, config)


def writing_method(
    setting: Setting,
    config: ModelConfig | None,
    spec_version: int = 1,
    categories: OwnCategories = (),
) -> str:
    """Names all that a release puts into the requests. The user's choices are no part of it."""
    made_of: list[object] = [_RULES_VERSION]
    if config and setting.needs_model:
        made_of += map(template, _prompt_names(setting, config, spec_version))
        made_of += _writer(setting, config).formats
        made_of += [template("categories")] if categories else []
    return f"{setting.name}-{digest(made_of)[:6]}"


def _writer(setting: Setting, config: ModelConfig) -> Writer:
    module = "outside_agent" if setting.scaffold and config.traits.has_files else setting.writer
    writer: Writer = import_module(f"{__package__}.{module}").WRITER
    return writer.stepwise if writer.stepwise and config.stepwise else writer


def _brief(
    paper: Paper,
    setting: Setting,
    options: GenerateOptions,
    example: Rubric | None,
    skill: str | None,
    categories: OwnCategories,
) -> Brief:
    return Brief(
        paper,
        example if setting.example else None,
        skill if setting.skill else None,
        task=setting.prompt,
        max_steps=options.max_steps,
        unread=told_unread(paper, options.spec_version),
        categories=categories,
    )


def _prompt_names(setting: Setting, config: ModelConfig, spec_version: int) -> list[str]:
    stepwise, writer = config.stepwise, _writer(setting, config)
    if setting.base:
        names = ["local_task", "local_passage"] if stepwise else ["task", "revise"]
    else:
        # A user's own prompt takes the place of the first.
        names = list(writer.prompts[1:] if setting.prompt else writer.prompts)
        names += [writer.example_prompt] * setting.example + ["skill"] * setting.skill
    return [*names, "unread"] if spec_version > 1 and not stepwise else names


def _refining(direct: Estimate, config: ModelConfig) -> Estimate:
    """From the estimate for writing the same paper's rubric directly."""
    calls, read, draft = direct.calls, direct.input_tokens, direct.output_tokens
    if config.stepwise:
        calls, read, draft = (Range(0, spent.high) for spent in (calls, read, draft))
        return Estimate(calls, read, draft, Range(1, direct.criteria.high * 2))
    read = Range(read.low + draft.low, read.high * 3 // 2 + draft.high)
    return Estimate(Range(calls.low, calls.high * 3), read, draft, direct.criteria)
