import click

from rubric_assets.cli.output import note
from rubric_assets.project import Project


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option("--browser/--no-browser", default=True, help="Open the UI once it is up.")
def ui(port: int, browser: bool) -> None:
    """Start the Dagster UI and its daemon, on this machine only."""
    from rubric_assets.defs.serving import serve

    raise SystemExit(serve(Project(), port, note, open_browser=browser))
