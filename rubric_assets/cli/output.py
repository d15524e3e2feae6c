"""What commands print. Text from papers, repositories and models is never markup."""

import json
import re
from collections.abc import Iterable, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document on standard output."
)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2, default=str, allow_nan=False))


def print_text(text: str) -> None:
    click.echo(_CONTROL.sub("", text))


def note(text: str) -> None:
    """Progress and warnings, on standard error."""
    click.echo(_CONTROL.sub("", text), err=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    table = Table(title=Text(title), title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(Text(header), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(table)


def _cell(value: object) -> str:
    if value is None:
        return "–"
    return f"{value:.3f}" if isinstance(value, float) else _CONTROL.sub("", str(value))
