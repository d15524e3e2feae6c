"""`rubrics paper`"""

from dataclasses import asdict
from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--text", "as_text", is_flag=True, help="Print the text that a model is shown.")
@json_option
def paper(file: Path, as_text: bool, as_json: bool) -> None:
    """Show the title and sections found in a paper, and what could not be read.

    FILE is Markdown, PDF, LaTeX (a file, a folder or an archive), HTML, text, or a paper's folder.
    """
    from rubric_assets.corpus.reading import read_paper

    parsed = read_paper(file)
    if as_json:
        print_json(asdict(parsed))
    elif as_text:
        print_text(parsed.text)
        for sentence in parsed.unread:
            note(f"Not read: {sentence}")
    else:
        print_text(parsed.title)
        rows = [(section.heading, len(section.text.split())) for section in parsed.sections]
        print_table(["Section", "Words"], rows)
        for sentence in parsed.unread:
            print_text(f"Not read: {sentence}")
