"""LaTeX source, with sections and cross-references numbered as in the typeset paper."""

import logging
import re

from rubric_assets.corpus.formats import latex_commands as commands
from rubric_assets.corpus.formats.latex_counters import Counters, Target
from rubric_assets.corpus.formats.latex_macros import Macros, group
from rubric_assets.corpus.formats.latex_source import Source, restore_literals
from rubric_assets.corpus.formats.latex_text import HEADING, REFERENCE, Renderer, without_marks
from rubric_assets.corpus.formats.outline import Block, Heading, Outline
from rubric_assets.errors import InputError

_RESERVED = {*commands.SILENT, *commands.WRAPPERS, *commands.OTHERS, "begin", "end", "\\"}
_TITLE = re.compile(r"\\(?:icml|mlsys)?title\s*(?:\[[^\]]*\])?\s*(?=\{)")
_ABSTRACT = re.compile(r"\\abstract\s*(?=\{)")
_BIBITEM = re.compile(r"\\bibitem\[\{?([^\]]{0,300}?)\((\d{4})[^\]]*\]\s*\{([^{}]+)\}")
_SETTINGS = re.compile(
    r"\\cmidrule(?:\[[^\]]*\])?(?:\([^)]*\))?\s*\{[^}]*\}|\\twocolumn\s*\[|(?m:^\]$)"
    r"|\\(?:[vh]skip|kern|looseness|tabcolsep|itemsep)\s*=?\s*-?[\d.]+\s*(?:pt|in|em|ex|[cm]m)?"
    r"|\\begin\{thebibliography\}(?s:.*?)(?:\\end\{thebibliography\}|\Z)"
)

# It logs each fault that it tolerates.
logging.getLogger("pylatexenc").setLevel(logging.ERROR)


def read_latex(source: Source, where: str) -> Outline:
    try:
        return _outline(source, where)
    except RecursionError:
        raise InputError(f"{where}: its groups or environments are nested too deeply") from None


def _outline(source: Source, where: str) -> Outline:
    macros = Macros(_RESERVED, where)
    macros.learn(source.packages)
    text = macros.expand(macros.learn(source.text))
    counters = Counters(source.packages + text)
    citations = _citations(source.bibliography + text, Renderer(Counters(""), {}))
    renderer = Renderer(counters, citations)
    title = _TITLE.search(text)
    # One section at a time, so that a stray `$` or brace spoils no more than its own.
    parts = re.split(r"(?=\\(?:sub)?section\*?\s*[\[{])", _body(text))
    rendered = "".join(renderer.render(part) for part in parts)
    rendered = re.sub(
        f"{REFERENCE}(\\w+):(.*?){REFERENCE}",
        lambda match: _reference(match[1], match[2].split(","), counters.labels),
        without_marks(rendered),
    )
    return Outline(
        restore_literals(renderer.render(group(text, title.end())[0])) if title else "",
        [_block(part.strip()) for part in re.split(r"\n\s*\n", rendered)],
        files=source.files,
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
    return _SETTINGS.sub(" ", body)


def _citations(bibliography: str, renderer: Renderer) -> dict[str, str]:
    return {
        key: " ".join(f"{renderer.render(authors)}, {year}".split())
        for authors, year, key in _BIBITEM.findall(bibliography)
    }


def _reference(command: str, labels: list[str], targets: dict[str, Target]) -> str:
    def shown(label: str) -> str:
        if label not in targets:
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
