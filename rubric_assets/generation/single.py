"""One rubric outside a study, with whatever has to be made first."""

from collections.abc import Callable

from rubric_assets.embedding import open_embedder
from rubric_assets.generation.checklist import Written
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.prompting import Brief
from rubric_assets.generation.refine import refine
from rubric_assets.generation.skill import distil
from rubric_assets.generation.write import generate_rubric
from rubric_assets.llm.interface import Model


async def write_single(
    brief: Brief,
    options: GenerateOptions,
    model: Model | None,
    tell: Callable[[str], None],
) -> Written:
    """In the last of the options' settings."""
    paper, example, skill = brief.paper, brief.example, brief.skill
    setting, own = options.settings[-1], brief.categories
    if model and setting.skill and skill is None:
        tell("No skill was given, so one is distilled from a first scaffolded run on this paper.")
        recorded = await generate_rubric(
            paper, SETTINGS["scaffold"], model, options, example=example, categories=own
        )
        skill = (await distil(model, recorded.transcript)).value
    base = setting.base or setting
    written = await generate_rubric(
        paper, base, model, options, example=example, skill=skill, categories=own
    )
    if not setting.base:
        return written
    version = options.spec_version
    return await refine(
        paper, written.rubric, model, open_embedder(), spec_version=version, categories=own
    )
