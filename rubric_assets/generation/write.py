"""Writing one rubric in one setting."""

from rubric_assets.corpus.paper import Paper
from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.generation.checklist import Checklist, Written
from rubric_assets.generation.direct import write_directly
from rubric_assets.generation.estimation import Estimate, estimate
from rubric_assets.generation.extract import extract
from rubric_assets.generation.options import GenerateOptions, Setting
from rubric_assets.generation.prompting import Brief, is_stepwise, template
from rubric_assets.generation.scaffold import write_in_scaffold
from rubric_assets.generation.stepwise import write_stepwise
from rubric_assets.generation.stepwise_agent import write_stepwise_in_scaffold
from rubric_assets.generation.tools import DEFINITIONS
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model
from rubric_assets.llm.schemas import reply_schema
from rubric_assets.rubric.model import Rubric

__all__ = ["Estimate", "Written", "estimate", "generate_rubric", "prompt_digest"]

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
) -> Written:
    """`example` and `skill` are used where the setting has them, and are then required."""
    if setting.base:
        raise ValueError(f"{setting.name} is made by refine(), from {setting.base.name}'s rubric")
    if not any(section.text.strip() for section in paper.sections):
        raise InputError(f"{paper.id}: the paper has no text to write a rubric from")
    if not setting.needs_model:
        return Written(extract(paper))
    if model is None or (setting.example and not example) or (setting.skill and not skill):
        raise ValueError(f"the setting {setting.name} lacks its model, its example or its skill")
    brief = Brief(
        paper, example if setting.example else None, skill if setting.skill else None, repeat
    )
    stepwise = is_stepwise(model.config)
    if setting.scaffold:
        loop = write_stepwise_in_scaffold if stepwise else write_in_scaffold
        return await loop(brief, model, options.max_steps)
    return await (write_stepwise if stepwise else write_directly)(brief, model)


def prompt_digest(
    setting: Setting, options: GenerateOptions, config: ModelConfig | None = None
) -> str:
    """Covers the prompts and options that the setting uses, with this model or with any."""
    if not setting.needs_model:
        return digest(_RULES_VERSION)
    ways = [is_stepwise(config)] if config else [False, True]
    prompts = [template(name) for stepwise in ways for name in _prompt_names(setting, stepwise)]
    loop = (options.max_steps, DEFINITIONS) if setting.scaffold and not setting.base else None
    return digest(_RULES_VERSION, prompts, loop, config and config.context_tokens)


def writing_method(setting: Setting, config: ModelConfig | None) -> str:
    """Names all that a release puts into the requests. The user's choices are no part of it."""
    made_of: list[object] = [_RULES_VERSION]
    if config:
        made_of += map(template, _prompt_names(setting, is_stepwise(config)))
        made_of += [reply_schema(Checklist), DEFINITIONS if setting.scaffold else None]
    return f"{setting.name}-{digest(made_of)[:6]}"


def _prompt_names(setting: Setting, stepwise: bool) -> list[str]:
    names = ["local_task", "local_passage"] if stepwise else ["task"]
    if setting.base:
        return names if stepwise else [*names, "revise"]
    if stepwise:
        names += ["local_agent"] if setting.scaffold else []
    else:
        names += (
            ["agent", "agent_unread", "agent_invalid"] if setting.scaffold else ["whole", "part"]
        )
    if setting.example:
        names.append("agent_example" if setting.scaffold and not stepwise else "example")
    return [*names, "skill"] if setting.skill else names
