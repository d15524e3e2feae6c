"""The statement as one offline page, and as a file in any of its formats."""

import base64
import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markdown_it import MarkdownIt

from rubric_assets.audit.formulas import readable
from rubric_assets.audit.markdown import as_markdown, blocks
from rubric_assets.audit.outline import WORDING, colophon
from rubric_assets.audit.statement import Statement
from rubric_assets.errors import InputError
from rubric_assets.files import write_atomic


def _template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


SCRIPT = f"const STATEMENT_WORDING = {json.dumps(WORDING)};\n{_template('statement.js')}"
"""Defines `renderStatement(element, data, options)`. A study's report holds it too."""
STYLE = _template("statement.css")
_QUOTES = {"quote", "other_quote"}


def as_html(statement: Statement) -> str:
    script = SCRIPT + _template("page.js")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(
        _template("page.html")
    )
    data = asdict(statement) | {"colophon": colophon(statement)}
    for quoting in (*data["findings"], *data["unscored"], *data["notes"]):
        quoting |= {key: readable(quoting[key]) for key in quoting.keys() & _QUOTES}
    return page.render(
        statement=statement,
        data=data,
        style=STYLE,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # Previews of mail attachments run no script.
        plain=MarkdownIt("js-default").render("\n\n".join(blocks(statement))),
    )


def as_json(statement: Statement) -> str:
    return json.dumps(asdict(statement), indent=2, ensure_ascii=False) + "\n"


FORMATS: dict[str, Callable[[Statement], str]] = {
    **dict.fromkeys((".html", ".htm"), as_html),
    **dict.fromkeys((".md", ".markdown"), as_markdown),
    ".json": as_json,
}


def check_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a statement's name must end in .html, .md or .json")
    if path.is_dir():
        raise InputError(f"{path}: it is a folder; name a file")


def write_statement(statement: Statement, path: Path) -> None:
    check_name(path)
    write_atomic(path, FORMATS[path.suffix.lower()](statement))
