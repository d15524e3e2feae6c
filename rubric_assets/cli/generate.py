"""`rubrics generate`: one rubric for one paper."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text

if TYPE_CHECKING:
    from rubric_assets.generation.checklist import Written
    from rubric_assets.generation.options import GenerateOptions
    from rubric_assets.generation.prompting import Brief
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.rubric.model import Rubric

_FILE = click.Path(path_type=Path)
_SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


@click.command()
@click.argument("paper", type=_FILE)
@click.option(
    "--setting",
    default="direct",
    show_default=True,
    help="grounded, direct, example, scaffold, skill, extract (no model) or refined[-SETTING].",
)
@click.option("--prompt", type=_FILE, help="Your own instructions; see `rubrics prompt`.")
@click.option("--example", type=_FILE, help="Another paper's rubric.  [default: a built-in one]")
@click.option("--skill", type=_FILE, help="A written procedure.  [default: distil one first]")
@click.option("--max-steps", type=click.IntRange(min=2), help="Tool-loop turns.  [default: 40]")
@click.option("--out", type=_FILE, help="Save the rubric, in the format that its suffix names.")
@model_options
@json_option
def generate(
    paper: Path,
    setting: str,
    prompt: Path | None,
    example: Path | None,
    skill: Path | None,
    max_steps: int | None,
    out: Path | None,
    model: "ModelConfig | None",
    as_json: bool,
) -> None:
    """Write a rubric for PAPER."""
    import asyncio

    from rubric_assets.rubric.writing import checklist_json, format_of, write_rubric

    options = _options(setting, max_steps, has_model=model is not None)
    if prompt:
        options = _with_prompt(options, prompt)
    chosen = options.settings[-1]
    for flag, path, used in (("example", example, chosen.example), ("skill", skill, chosen.skill)):
        if path and not used:
            raise click.UsageError(
                f"the setting {chosen.name} uses no --{flag}; try --setting {flag}"
            )
    out_format = format_of(out) if out else None
    brief = _brief(paper, example, skill)
    written = asyncio.run(_write(brief, options, model))
    if written.by_passages:
        note("The paper was read passage by passage, all of it.")
    if out:
        write_rubric(written.rubric, out, out_format)
        note(f"Wrote {out}")
    if as_json:
        about = {"setting": chosen.name, "by_passages": written.by_passages}
        print_json(checklist_json(written.rubric) | about)
        return
    _print_rubric(written.rubric)


def _print_rubric(rubric: "Rubric") -> None:
    if rubric.scale == "importance":
        rows = [(c.id, int(c.weight), c.category, c.text) for c in rubric.criteria]
        print_table(["Id", "Importance", "Category", "Criterion"], rows)
        return
    print_table(
        ["Id", "Points", "Category", "Criterion", "Section"],
        [(c.id, f"{c.weight:.2f}", c.category, c.text, c.place) for c in rubric.criteria],
    )
    for remark in rubric.notes:
        print_text(f"{remark.kind.replace('_', ' ').capitalize()}. {remark.text}")


def _options(setting: str, max_steps: int | None, has_model: bool) -> "GenerateOptions":
    from pydantic import ValidationError

    from rubric_assets.generation.options import GenerateOptions

    # With no model named, `refined` starts from the floor and so needs none.
    modelless = not has_model and setting.strip().lower() == "refined"
    given = {"models": [] if modelless else ["writer"], "settings": [setting]}
    try:
        return GenerateOptions.model_validate(
            given | ({"max_steps": max_steps} if max_steps else {})
        )
    except ValidationError as error:
        message = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise click.BadParameter(message, param_hint="--setting") from None


def _with_prompt(options: "GenerateOptions", prompt: Path) -> "GenerateOptions":
    from dataclasses import replace

    from rubric_assets.generation.options import read_instructions

    chosen = options.settings[-1]
    if chosen.base or chosen.writer not in ("direct", "scaffold"):
        raise click.UsageError(f"the setting {chosen.name} takes no --prompt; try --setting direct")
    own = replace(chosen, prompt=read_instructions(prompt, "a prompt"), prompt_file=prompt)
    return options.model_copy(update={"settings": (own,)})


def _brief(paper: Path, example: Path | None, skill: Path | None) -> "Brief":
    from rubric_assets.corpus.reading import read_paper
    from rubric_assets.generation.example import as_example, default_example
    from rubric_assets.generation.options import EXAMPLE_SIZE
    from rubric_assets.generation.prompting import Brief
    from rubric_assets.generation.skill import read_skill
    from rubric_assets.rubric.reading import read_rubric

    if example and _is_own_rubric(example, paper):
        raise click.UsageError(f"{example} is this paper's own rubric; give another paper's")
    return Brief(
        read_paper(paper),
        as_example(read_rubric(example), EXAMPLE_SIZE) if example else default_example(),
        read_skill(skill) if skill else None,
    )


def _is_own_rubric(rubric: Path, paper: Path) -> bool:
    rubric, paper = rubric.resolve(), paper.resolve()
    if paper.is_dir() or paper.stem.lower() == "paper":
        folder = paper if paper.is_dir() else paper.parent
        return rubric.parent == folder and rubric.stem.lower() in ("rubric", "rubrics")
    return rubric.with_suffix("") == paper.with_suffix(".rubric")


async def _write(
    brief: "Brief", options: "GenerateOptions", config: "ModelConfig | None"
) -> "Written":
    from rubric_assets.generation.single import write_single
    from rubric_assets.llm.config import ModelConfig

    if not options.settings[-1].needs_model:
        if config:
            note(f"The setting {options.settings[-1].name} calls no model.")
        return await write_single(brief, options, None, note)
    if config is None:
        config = ModelConfig(model=_SMALL_MODEL, provider="local", params={"temperature": 0})
        note(
            f"No --model was given, so {_SMALL_MODEL} runs on this machine. So small a model "
            "writes poor rubrics, and takes minutes over a full paper."
        )
    async with open_session() as session:
        model = session.model(config, stage="generate", paper=brief.paper.id)
        return await write_single(brief, options, model, note)
