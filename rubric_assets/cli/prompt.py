"""`rubrics prompt`: a built-in prompt, to start one's own from."""

from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic

_PACKAGE = Path(__file__).parents[1]
_PROMPTS = {
    "writer": "generation/prompts/task.txt",
    "judge": "judging/prompts/repository_rules.txt",
}


@click.command()
@click.argument("name", type=click.Choice(list(_PROMPTS), case_sensitive=False))
@click.option("--out", type=click.Path(path_type=Path), help="Save it in this new file.")
@json_option
def prompt(name: str, out: Path | None, as_json: bool) -> None:
    """Print the writer's or the judge's instructions, to start your own from."""
    text = (_PACKAGE / _PROMPTS[name]).read_text(encoding="utf-8").strip()
    if out:
        if out.exists():
            raise InputError(f"{out} already exists, and may hold your edits; name a new file")
        write_atomic(out, f"{text}\n")
        note(f"Wrote {out}")
    if as_json:
        print_json({"name": name, "prompt": text})
    elif not out:
        print_text(text)
