from pathlib import Path

import click

from rubric_assets.cli.output import json_option, print_json, print_text
from rubric_assets.template import create_project


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
@json_option
def init(folder: Path, as_json: bool) -> None:
    """Make a project folder with the demo, example specs and example queries."""
    written = create_project(folder)
    if as_json:
        print_json({"folder": folder.resolve(), "files": written})
    else:
        print_text(
            f"Wrote {len(written)} files. Next:\n\n  cd {folder}\n  rubrics run specs/demo.yaml"
        )
