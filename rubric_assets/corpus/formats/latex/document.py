"""LaTeX source, with sections and cross-references numbered as in the typeset paper."""

import logging
import re
from pathlib import Path

from rubric_assets.corpus.formats.braces import group
from rubric_assets.corpus.formats.latex.counters import Counters, Target
from rubric_assets.corpus.formats.latex.expansion import Expanded
from rubric_assets.corpus.formats.latex.literals import restore_literals
from rubric_assets.corpus.formats.latex.source import read_source
from rubric_assets.corpus.formats.latex.text import HEADING, REFERENCE, Renderer, without_marks
from rubric_assets.corpus.formats.outline import Block, Heading, Outline
from rubric_assets.corpus.formats.unread import Unread
from rubric_assets.errors import InputError

_UNLABELLED = "References to labels that the LaTeX source lacks, shown as ??"
_TITLE = re.compile(r"\\(?:icml|mlsys)?title\s*(?:\[[^\]]*\])?\s*(?=\{)")
_ABSTRACT = re.compile(r"\\abstract\s*(?=\{)")
_BIBITEM = re.compile(r"\\bibitem\[\{?([^\]]{0,300}?)\((\d{4})[^\]]*\]\s*\{([^{}]+)\}")
_NUMBERING = re.compile(r"\\(?:counterform|counterwithin|numberwithin)\{\w+\}\{[^{}]*\}")
_SETTINGS = re.compile(
    r"\\cmidrule(?:\[[^\]]*\])?(?:\([^)]*\))?\s*\{[^}]*\}|\\twocolumn\s*\[|(?m:^\]$)"
    r"|\\(?:[a-z]*(?:[vh]|par|line|display|caption|rule)skip|kern|looseness|parindent|[a-z]+penalty"
    r"|(?:tabcol|column|arraycol|item|fbox|top|float)sep)\s*=?\s*-?[\d.]+\s*(?:pt|in|em|ex|[cm]m)?"
    r"|\\begin\{thebibliography\}(?s:.*?)(?:\\end\{thebibliography\}|\Z)"
)

# It logs each fault that it tolerates.
logging.getLogger("pylatexenc").setLevel(logging.ERROR)


def read_latex(path: Path) -> Outline:
    source = read_source(path)
    try:
        outlines = [_outline(document, source.bibliography) for document in source.documents]
    except RecursionError:
        raise InputError(f"{path}: its groups or environments are nested too deeply") from None
    first, *others = outlines
    blocks = list(first.blocks)
    for other in others:
        same = other.title in ("", first.title)
        blocks += [Heading("Supplement" if same else other.title), *other.blocks]
    unread = tuple(sentence for outline in outlines for sentence in outline.unread)
    return Outline(first.title, blocks, unread, source.files)


def _outline(document: Expanded, bibliography: str) -> Outline:
    text, unread = document.text, document.unread
    counters = Counters(text, document.styles)
    citations = _citations(bibliography + text, Renderer(Counters(""), {}, Unread()))
    renderer = Renderer(counters, citations, unread)
    title = _TITLE.search(text)
    # One section at a time, so that a stray `$` or brace spoils no more than its own.
    parts = re.split(r"(?=\\(?:sub)?section\*?\s*[\[{])", _body(text))
    rendered = "".join(renderer.render(part) for part in parts)
    rendered = re.sub(
        f"{REFERENCE}(\\w+):(.*?){REFERENCE}",
        lambda match: _reference(match[1], match[2].split(","), counters.labels, unread),
        without_marks(rendered),
    )
    name = renderer.render(group(text, title.end())[0]) if title else ""
    return Outline(
        restore_literals(without_marks(name)),
        [_block(part.strip()) for part in re.split(r"\n\s*\n", rendered)],
        unread.sentences(),
    )


def _body(text: str) -> str:
    *preamble, body = re.split(r"\\begin\s*\{document\}", text, maxsplit=1)
    body = body.partition("\\end{document}")[0]
    # Some classes take the abstract in the preamble, or as a command.
    if abstract := re.search(r"(?s)\\begin\{abstract\}.*\\end\{abstract\}", "".join(preamble)):
        body = abstract[0] + body
    elif command := _ABSTRACT.search(text):
        content, end = group(text, command.end())
        body = body.replace(text[command.start() : end], "")
        body = f"\\begin{{abstract}}{content}\\end{{abstract}}{body}"
    return "".join(_NUMBERING.findall("".join(preamble))) + _SETTINGS.sub(" ", body)


def _citations(bibliography: str, renderer: Renderer) -> dict[str, str]:
    return {
        key: " ".join(f"{without_marks(renderer.render(authors))}, {year}".split())
        for authors, year, key in _BIBITEM.findall(bibliography)
    }


def _reference(command: str, labels: list[str], targets: dict[str, Target], unread: Unread) -> str:
    def shown(label: str) -> str:
        if label not in targets:
            unread.add(_UNLABELLED, label)
            return "??"
        if command.lower() in ("autoref", "cref"):
            return str(targets[label])
        return f"({targets[label].number})" if command == "eqref" else targets[label].number

    return ", ".join(map(shown, labels))


def _block(text: str) -> Block:
    # Source lines are wrapped anywhere; only rows, items and steps keep a line of their own.
    text = re.sub(r"[^\S\n]+", " ", text)
    text = restore_literals(re.sub(r" ?\n ?(?![|-] )", " ", text))
    return Heading(text[1:]) if text.startswith(HEADING) else text
