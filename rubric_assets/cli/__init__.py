"""The `rubrics` command. Command `x` is the click command `x` in the module of that name."""

import errno
from importlib import import_module
from typing import Any

import click

from rubric_assets.errors import RepliesPendingError, RubricsError

_COMMANDS = (
    *(
        "audit",
        "init",
        "validate",
        "check-model",
        "plan",
        "run",
        "ui",
        "cluster",
        "report",
        "sql",
        "diff",
        "show",
    ),
    *(
        "add",
        "download",
        "paper",
        "generate",
        "prompt",
        "lint",
        "compare",
        "convert",
        "review",
        "export",
    ),
    *("evidence", "judge", "score", "mutate"),
)


class _Commands(click.Group):
    """Imports a command only when it is used, because the libraries are slow to import."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__name__}.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RepliesPendingError as error:
            click.echo(f"Waiting: {error}", err=True)
            ctx.exit(3)
        except RubricsError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
@click.version_option(package_name="rubric-assets")
def main() -> None:
    """Write rubrics for papers, judge repositories against them, and measure the rubrics."""
