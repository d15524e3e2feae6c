"""Parsed LaTeX as text. Formulas stay LaTeX, which models read well."""

import re
from typing import Any

from pylatexenc import latex2text, latexwalker

from rubric_assets.corpus.formats.headings import CAPTION
from rubric_assets.corpus.formats.latex import commands
from rubric_assets.corpus.formats.latex.counters import Counters, Target, in_numerals
from rubric_assets.corpus.formats.latex.literals import restore_literals
from rubric_assets.corpus.formats.latex.standard import PSEUDOCODE
from rubric_assets.corpus.formats.latex.symbols import number, signs, unit
from rubric_assets.corpus.formats.scripts import SEAM, fraction, raised, settled
from rubric_assets.corpus.formats.unread import Unread

HEADING = "\x01"
REFERENCE = "\x02"
"""Encloses `command:labels`, to be resolved when all labels are known."""
_CELL, _ROW = "\x03", "\x04"
_AT_SEAMS = (
    *commands.SIZES,
    *("hspace", "hfill", "linebreak", "color", "textcolor", "fontsize", "scalebox", "raisebox"),
)
# These show their argument, and nothing else that matters.
_STYLES = re.compile(
    r"text(?:sl|md)|(?:math|icml|IEEE|affil|Make)\w+|uline|ul|hl|keywords|email|centerline|affil"
    r"|(?:upper|lower)case|address|institut(?:e|ion)|city|country"
)
_UNKNOWN = "LaTeX commands that the source does not define, shown by their arguments alone"
_EMBEDDED = "Tables, pages and signs that the LaTeX source takes from pictures or data files"
_FLOATS = ("figure", "table", "algorithm")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_INNER = re.compile(r"\\begin\{(\w*matrix|cases|array|aligned|split)\}.*?\\end\{\1\}", re.DOTALL)
Node = Any  # pylatexenc has no type annotations


class Renderer(latex2text.LatexNodes2Text):
    """Renders each node once and in order, so that counting along the way is right."""

    def __init__(self, counters: Counters, citations: dict[str, str], unread: Unread) -> None:
        super().__init__(math_mode="verbatim", strict_latex_spaces="based-on-source")
        self._counters = counters
        self._citations = citations
        self._unread = unread
        self._open: list[str] = []

    def render(self, source: str) -> str:
        context = commands.parsing_context(frozenset(self._counters.theorems))
        walker = latexwalker.LatexWalker(source, latex_context=context, tolerant_parsing=True)
        return str(self.nodelist_to_text(walker.get_latex_nodes()[0]))

    def chars_node_to_text(self, node: Node, textcol: int = 0) -> str:
        return str(node.chars)

    def nodelist_to_text(self, nodelist: list[Node] | None) -> str:
        parts, after_unknown = [], False
        for node in filter(None, nodelist or ()):
            is_group = node.isNodeType(latexwalker.LatexGroupNode)
            # The groups that follow an unknown command are its arguments, each a thing of its own.
            parts.append(SEAM * (after_unknown and is_group) + self.node_to_text(node))
            if node.isNodeType(latexwalker.LatexMacroNode):
                after_unknown = self.latex_context.get_macro_spec(node.macroname) is None
                if not node.nodeargd or not node.nodeargd.argnlist:
                    parts.append(node.macro_post_space)
            else:
                after_unknown &= is_group
        return "".join(parts)

    def specials_node_to_text(self, node: Node) -> str:
        return _CELL if node.specials_chars == "&" else str(super().specials_node_to_text(node))

    def macro_node_to_text(self, node: Node) -> str:
        name = node.macroname
        arguments = list(node.nodeargd.argnlist or ()) if node.nodeargd else []
        text = self._macro(name, arguments)
        if text is None:
            text = self._by_library(node, arguments)
        return SEAM * (name in _AT_SEAMS) + text

    def _macro(self, name: str, arguments: list[Node]) -> str | None:
        if name in commands.EMBEDDED or (name == "includegraphics" and self._stands_for_text()):
            files = [_raw(each) for each in arguments if each and each.latex_verbatim()[:1] == "{"]
            return self._embedded(next(iter(files), name))
        if name in commands.SILENT or name in commands.LAYOUT:
            return ""
        if name in commands.WRAPPERS:
            return self._shown(arguments[-1:]).replace(_ROW, " ")
        if name in commands.OTHERS:
            return self._command(name, arguments or [None] * 4)
        if name in ("\\", "tabularnewline"):
            return _ROW if any(table in self._open for table in commands.TABULARS) else "\n"
        return self._notation(name, arguments) if arguments or name in commands.FORMS else None

    def _notation(self, name: str, arguments: list[Node]) -> str | None:
        if name in commands.FORMS:
            shown = [self._shown([argument]) for argument in arguments]
            return commands.FORMS[name][1].format(*shown, *[""] * 6)
        if name in commands.FRACTIONS:
            return SEAM + fraction(self._shown(arguments[-2:-1]), self._shown(arguments[-1:]))
        if name in commands.QUANTITIES:
            given = list(zip(commands.QUANTITIES[name], map(_raw, arguments[1:]), strict=False))
            numbers = " to ".join(number(text) for kind, text in given if kind == "n")
            units = "".join(unit(text) for kind, text in given if kind == "u")
            return f"{numbers.replace(';', ', ')} {units}".strip() + "°" * (name == "ang")
        return None

    def _stands_for_text(self) -> bool:
        """Whether a picture here is a table, an algorithm or a cell's sign, not a figure."""
        in_figure = any(name.endswith("figure") for name in self._open)
        return not in_figure and any(
            name.endswith(("table", "algorithm")) or name in commands.TABULARS
            for name in self._open
        )

    def _embedded(self, name: str) -> str:
        self._unread.add(_EMBEDDED, restore_literals(name))
        return f" (not read: {name}) "

    def _by_library(self, node: Node, arguments: list[Node]) -> str:
        name = node.macroname
        if self.latex_context.get_macro_spec(name) is None:
            if name.startswith("the") and name[3:] in commands.NUMBERED:
                return self._counters.shown(name[3:])
            if name in signs():
                return signs()[name]
            if not arguments and name[:1].isalpha() and not _STYLES.fullmatch(name):
                self._unread.add(_UNKNOWN, f"\\{name}")
            return SEAM + self._shown(arguments[-1:])
        try:
            return str(super().macro_node_to_text(node))
        except (AttributeError, LookupError, TypeError, ValueError):
            # pylatexenc's own rules assume that every argument is there.
            return self._shown(arguments)

    def environment_node_to_text(self, node: Node) -> str:
        name = node.environmentname.rstrip("*")
        if name in commands.UNSHOWN:
            drawn = name in commands.DRAWINGS and self._stands_for_text()
            return self._embedded("a drawing") if drawn else ""
        if name in commands.FORMULAS or name in ("displaymath", "math"):
            return self._formula(node)
        outer = self._counters.current
        opening = self._opening(name, node)
        self._open.append(name)
        text = str(self.nodelist_to_text(node.nodelist))
        self._open.pop()
        if name.endswith(_FLOATS) or name in self._counters.theorems:
            self._counters.current = outer
        if name in PSEUDOCODE:
            text = _steps(text)
        if name not in commands.TABULARS:
            return f"\n\n{opening}{text.strip()}\n\n"
        rows = [
            [" ".join(without_marks(cell).split()) for cell in row.split(_CELL)]
            for row in text.split(_ROW)
        ]
        if any(table in self._open for table in commands.TABULARS):
            return " ".join(cell for row in rows for cell in row)
        return "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows if any(row)) + "\n\n"

    def _opening(self, name: str, node: Node) -> str:
        if name == "appendices":
            self._counters.start_appendix()
        if name in self._counters.theorems:
            note = self._shown(node.nodeargd.argnlist if node.nodeargd else [])
            return f"{self._counters.theorem(name)}{f' ({note})' if note else ''}. "
        return {"abstract": f"{HEADING}Abstract\n\n", "proof": "Proof. "}.get(name, "")

    def _command(self, name: str, arguments: list[Node]) -> str:
        starred = bool(arguments[0]) and arguments[0].latex_verbatim() == "*"
        if name in commands.SECTIONS:
            shown = "" if starred else self._counters.section(name)
            heading = " ".join(f"{shown} {self._shown(arguments[-1:])}".split())
            return f"\n\n{HEADING}{heading}\n\n"
        if name in commands.CITATIONS:
            keys = [key.strip() for key in _raw(arguments[-1]).split(",")]
            works = "; ".join(self._citations.get(key, key) for key in keys)
            # One note follows the works; of two, the first precedes them.
            notes = [self._shown([note]) for note in arguments[1:3] if note is not None]
            before, after = ["", "", *notes][-2:]
            return f"({f'{before} {works}'.strip()}{f', {after}' if after else ''})"
        if name in commands.REFERENCES:
            return f"{REFERENCE}{name}:{''.join(_raw(arguments[-1]).split())}{REFERENCE}"
        if name in ("caption", "captionof"):
            kind = _raw(arguments[1]) if name == "captionof" else self._float()
            label = "" if starred or not kind else f"{self._counters.step(kind)}: "
            return f"\n\n{label}{self._shown(arguments[-1:]).strip()}\n\n"
        return self._counted(name, arguments) or self._inline(name, arguments)

    def _counted(self, name: str, arguments: list[Node]) -> str:
        if name == "label":
            self._counters.labels["".join(_raw(arguments[-1]).split())] = self._counters.current
        elif name in ("appendix", "appendices"):
            self._counters.start_appendix()
        elif name == "setcounter" and re.fullmatch(r"\d{1,3}", _raw(arguments[1])):
            self._counters.counts[_raw(arguments[0])] = int(_raw(arguments[1]))
        elif name == "counterform":
            self._counters.forms[_raw(arguments[0])] = _raw(arguments[1])
        elif name.endswith("within") and _raw(arguments[-1]) == "section":
            self._counters.number_within_sections(_raw(arguments[-2]))
        elif name == "countervalue":
            return in_numerals(self._counters.counts[_raw(arguments[1])], _raw(arguments[0]))
        return ""

    def _inline(self, name: str, arguments: list[Node]) -> str:
        if name in ("label", "title", "icmltitle") or "counter" in name or name.endswith("within"):
            return ""
        if name in ("texorpdfstring", "icmlauthor"):
            return self._shown(arguments[:1]) + " " * (name == "icmlauthor")
        if name == "ensuremath":
            return f"${_raw(arguments[-1])}$"
        if name == "multicolumn":
            across = int(_raw(arguments[0])) if re.fullmatch(r"\d\d?", _raw(arguments[0])) else 1
            return self._shown(arguments[-1:]) + _CELL * (across - 1)
        text = self._shown(arguments[-3:] if name.startswith("subf") else arguments[-1:])
        forms = {
            "item": "\n- {} ",
            "footnote": " ({})",
            "textsuperscript": raised("{}"),
            "par": "\n\n",
        }
        return ("\n\n{} " if name.endswith("paragraph") else forms.get(name, " {} ")).format(text)

    def _float(self) -> str:
        """The kind of float that a caption here belongs to; none in a part of one."""
        for name in reversed(self._open):
            for kind in _FLOATS:
                if name.endswith(kind):
                    return "" if name.startswith("sub") else kind
        return ""

    def _formula(self, node: Node) -> str:
        name = node.environmentname
        body = "".join(child.latex_verbatim() for child in node.nodelist or ())
        outer, numbers = self._counters.current, []
        whole = name in ("equation", "multline")
        for row in [body] if whole else _INNER.sub(_labels_only, body).split("\\\\"):
            if (
                name in commands.FORMULAS
                and row.strip()
                and not re.search(r"\\no(?:number|tag)", row)
            ):
                numbers.append(self._counters.step("equation").number)
            for label in _LABEL.findall(row):
                count = self._counters.shown("equation")
                self._counters.labels["".join(label.split())] = Target("Equation", count)
        self._counters.current = outer
        tag = f" ({', '.join(numbers)})" if numbers else ""
        return f" $${' '.join(_LABEL.sub('', body).split())}$${tag} "

    def _shown(self, arguments: list[Node]) -> str:
        return str(self.nodelist_to_text([node for node in arguments if node is not None]))


def without_marks(text: str) -> str:
    """Without the cell and row marks that were outside any table, and those of scripts."""
    return settled(text).replace(_CELL, " ").replace(_ROW, "\n")


def _steps(text: str) -> str:
    """One step a line. An empty line in pseudocode also ends a step."""
    steps = (" ".join(without_marks(step).split()) for step in re.split(r"\n-(?!\S)|\n\s*\n", text))
    lines = (step.removeprefix("- ") for step in steps if step.strip("- "))
    return "".join(f"\n\n{line}\n\n" if CAPTION.match(line) else f"\n- {line}" for line in lines)


def _labels_only(match: re.Match[str]) -> str:
    return "x" + "".join(label[0] for label in _LABEL.finditer(match[0]))


def _raw(node: Node) -> str:
    source = str(node.latex_verbatim()).strip() if node is not None else ""
    return source[1:-1] if source.startswith("{") else source
