import time
from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json
from rubric_assets.project import Project

upgrade_option = click.option(
    "--upgrade", is_flag=True, help="Also redo the paid work that an earlier method made."
)


@click.command()
@click.argument("spec", type=click.Path(path_type=Path))
@click.option("--offline", is_flag=True, help="Replay stored responses; call no model.")
@click.option("--ask-again", is_flag=True, help="Pay anew where all stored replies are unusable.")
@upgrade_option
@json_option
def run(spec: Path, offline: bool, ask_again: bool, upgrade: bool, as_json: bool) -> None:
    """Materialize the spec's assets. Work that is stored is not done again."""
    from rubric_assets.spec.loading import read_spec_file

    spec_file, started = read_spec_file(spec), time.monotonic()

    from rubric_assets.cli.run_summary import print_problems, print_results
    from rubric_assets.defs.launching import run_study
    from rubric_assets.defs.summary import summarize
    from rubric_assets.study.study import RunMode, Study

    def say(text: str) -> None:
        minutes, seconds = divmod(round(time.monotonic() - started), 60)
        note(f"[{minutes}:{seconds:02}] {text}")

    study = Study(spec_file, Project(), RunMode(offline, ask_again, upgrade))
    summary = summarize(study, run_study(study, say))
    if as_json:
        print_json(summary)
    else:
        print_results(study, summary)
    print_problems(summary)
    if summary["waiting"] and not summary["stopped"]:
        raise SystemExit(3)
    if summary["failures"]:
        raise SystemExit(1)
