"""Parsed LaTeX as text. Formulas stay LaTeX, which models read well."""

import re
from typing import Any

from pylatexenc import latex2text, latexwalker

from rubric_assets.corpus.formats import latex_commands as commands
from rubric_assets.corpus.formats.latex_counters import Counters, Target

HEADING = "\x01"
REFERENCE = "\x02"
"""Encloses `command:labels`, to be resolved when all labels are known."""
_CELL, _ROW = "\x03", "\x04"
_TABULARS = ("tabular", "tabularx", "tabulary", "longtable", "tblr")
_FORMULAS = ("equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat")
_UNSHOWN = ("tikzpicture", "thebibliography", "CCSXML", "filecontents")
_FLOATS = ("figure", "table", "algorithm")
_PSEUDOCODE = {name.lower() for name in commands.PSEUDOCODE}
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_INNER = re.compile(r"\\begin\{(\w*matrix|cases|array|aligned|split)\}.*?\\end\{\1\}", re.DOTALL)
Node = Any  # pylatexenc has no type annotations


class Renderer(latex2text.LatexNodes2Text):
    """Renders each node once and in order, so that counting along the way is right."""

    def __init__(self, counters: Counters, citations: dict[str, str]) -> None:
        super().__init__(math_mode="verbatim", strict_latex_spaces="based-on-source")
        self._counters = counters
        self._citations = citations
        self._open: list[str] = []

    def render(self, source: str) -> str:
        context = commands.parsing_context(frozenset(self._counters.theorems))
        walker = latexwalker.LatexWalker(source, latex_context=context, tolerant_parsing=True)
        return str(self.nodelist_to_text(walker.get_latex_nodes()[0]))

    def chars_node_to_text(self, node: Node, textcol: int = 0) -> str:
        return str(node.chars)

    def specials_node_to_text(self, node: Node) -> str:
        return _CELL if node.specials_chars == "&" else str(super().specials_node_to_text(node))

    def macro_node_to_text(self, node: Node) -> str:
        name = node.macroname
        arguments = list(node.nodeargd.argnlist or ()) if node.nodeargd else []
        if name in commands.SILENT:
            return ""
        if name in commands.WRAPPERS:
            return self._shown(arguments[-1:]).replace(_ROW, " ")
        if name in commands.OTHERS:
            return self._command(name, arguments or [None] * 4)
        if name in ("\\", "tabularnewline"):
            return _ROW if any(table in self._open for table in _TABULARS) else "\n"
        if name.lower() in _PSEUDOCODE and any(e.startswith("algorithm") for e in self._open):
            return "\n" + f"{name.lower().removeprefix('kw')} ".removeprefix("state ")
        if self.latex_context.get_macro_spec(name) is None:
            return self._shown(arguments[-1:])
        try:
            return str(super().macro_node_to_text(node))
        except (AttributeError, LookupError, TypeError, ValueError):
            # pylatexenc's own rules assume that every argument is there.
            return self._shown(arguments)

    def environment_node_to_text(self, node: Node) -> str:
        name = node.environmentname.rstrip("*")
        if name in _UNSHOWN:
            return ""
        if name in _FORMULAS or name in ("displaymath", "math"):
            return self._formula(node)
        outer = self._counters.current
        opening = self._opening(name, node)
        self._open.append(name)
        text = str(self.nodelist_to_text(node.nodelist))
        self._open.pop()
        if name.endswith(_FLOATS) or name in self._counters.theorems:
            self._counters.current = outer
        if name not in _TABULARS:
            return f"\n\n{opening}{text.strip()}\n\n"
        rows = [[" ".join(cell.split()) for cell in row.split(_CELL)] for row in text.split(_ROW)]
        if any(table in self._open for table in _TABULARS):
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
            number = "" if starred else self._counters.section(name)
            heading = " ".join(f"{number} {self._shown(arguments[-1:])}".split())
            return f"\n\n{HEADING}{heading}\n\n"
        if name in commands.CITATIONS:
            keys = [key.strip() for key in _raw(arguments[-1]).split(",")]
            return f"({'; '.join(self._citations.get(key, key) for key in keys)})"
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
        return ""

    def _inline(self, name: str, arguments: list[Node]) -> str:
        if name in ("label", "setcounter", "title", "icmltitle"):
            return ""
        if name in ("texorpdfstring", "icmlauthor"):
            return self._shown(arguments[:1]) + " " * (name == "icmlauthor")
        if name == "ensuremath":
            return f"${_raw(arguments[-1])}$"
        if name == "multicolumn":
            across = int(_raw(arguments[0])) if re.fullmatch(r"\d\d?", _raw(arguments[0])) else 1
            return self._shown(arguments[-1:]) + _CELL * (across - 1)
        text = self._shown(arguments[-3:] if name.startswith("subf") else arguments[-1:])
        forms = {"item": "\n- {} ", "footnote": " ({})", "textsuperscript": "^{}", "par": "\n\n"}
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
            if name in _FORMULAS and row.strip() and not re.search(r"\\no(?:number|tag)", row):
                numbers.append(self._counters.step("equation").number)
            for label in _LABEL.findall(row):
                number = str(self._counters.counts["equation"])
                self._counters.labels["".join(label.split())] = Target("Equation", number)
        self._counters.current = outer
        tag = f" ({', '.join(numbers)})" if numbers else ""
        return f" $${' '.join(_LABEL.sub('', body).split())}$${tag} "

    def _shown(self, arguments: list[Node]) -> str:
        return str(self.nodelist_to_text([node for node in arguments if node is not None]))


def without_marks(text: str) -> str:
    """Without the cell and row marks that were outside any table."""
    return text.replace(_CELL, " ").replace(_ROW, "\n")


def _labels_only(match: re.Match[str]) -> str:
    return "x" + "".join(label[0] for label in _LABEL.finditer(match[0]))


def _raw(node: Node) -> str:
    source = str(node.latex_verbatim()).strip() if node is not None else ""
    return source[1:-1] if source.startswith("{") else source
