import shlex
import signal

import click

from rubric_assets.cli.output import note
from rubric_assets.project import Project


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option("--browser/--no-browser", default=True, help="Open the UI once it is up.")
@click.option("--worker", is_flag=True, help="Only join RUBRICS_BROKER_URL's cluster as a worker.")
def cluster(port: int, browser: bool, worker: bool) -> None:
    """Start Redis, Postgres, two Celery workers and the UI on this machine."""
    from rubric_assets.defs.cluster.local import become_worker, local_cluster
    from rubric_assets.defs.serving import serve

    project = Project()
    if worker:
        become_worker(project)
    # SIGINT too: a shell's `&` has it ignored, and Dagster's UI then ignores SIGTERM as well.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    note("Starting Postgres, Redis and two workers.")
    with local_cluster(project) as started:
        settings = (f"{name}={shlex.quote(value)}" for name, value in started.variables.items())
        note("The workers take API keys from this terminal. To use them from another, run there:")
        click.echo(f"export {' '.join(settings)}")
        raise SystemExit(serve(project, port, note, open_browser=browser))
