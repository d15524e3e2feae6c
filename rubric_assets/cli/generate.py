"""`rubrics generate`: one rubric for one paper."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.rubric.model import Rubric

_FILE = click.Path(path_type=Path)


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
    from rubric_assets.tasks.writing import ChoiceError, read_brief, write_once, writing_options

    try:
        options = writing_options(setting, max_steps, model is not None, prompt, example, skill)
        out_format = format_of(out) if out else None
        brief = read_brief(paper, example, skill)
    except ChoiceError as error:
        raise click.UsageError(str(error)) from None
    written = asyncio.run(write_once(brief, options, model, open_session, note))
    if written.by_passages:
        note("The paper was read passage by passage, all of it.")
    if out:
        write_rubric(written.rubric, out, out_format)
        note(f"Wrote {out}")
    if as_json:
        about = {"setting": options.settings[-1].name, "by_passages": written.by_passages}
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
