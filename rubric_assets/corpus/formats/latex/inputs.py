"""The commands that read other files: inputs, listings and the styles that come with a source."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rubric_assets.corpus.formats.latex import conditionals
from rubric_assets.corpus.formats.latex.literals import (
    listing,
    listing_environments,
    without_comments,
)
from rubric_assets.corpus.formats.latex.machine import Action, Machine
from rubric_assets.corpus.formats.latex.macros import Macro
from rubric_assets.corpus.formats.latex.project import LIMIT, Project
from rubric_assets.corpus.formats.latex.tokens import END_OF_FILE, Token, joined, tokenize

MISSING = "Files that the LaTeX source names and lacks"
_MOST_NESTED = 20
_PICTURES = (".pgf", ".pdf_tex", ".pdf_t", ".pstex_t", ".eps_tex")
# Files of TeX's own distribution.
_DISTRIBUTED = ("glyphtounicode", "epsf", "psfig", "xy", "pdfcolor", "insbox")
# Copies of these come with conferences' templates. What they show is known without them.
_RESTATED = re.compile(r"algorithm\w*|algpseudocode|natbib|fancyhdr|etoolbox|ifthen|siunitx")


@dataclass
class _Open:
    name: str
    folder: str
    """Where `\\import` has inputs looked for."""
    was_in_style: bool
    options: tuple[str, ...] = ()


class Inputs:
    def __init__(self, project: Project, main: str) -> None:
        self.read: dict[str, None] = {}
        self.styles: list[str] = []
        self._project = project
        self._root = posixpath.dirname(main)
        self._open: list[_Open] = []
        self._only: set[str] | None = None
        self._listings: frozenset[str] = frozenset()
        self._texts: dict[str, str] = {}
        self._room = LIMIT

    def actions(self) -> dict[Token, Action]:
        by_action: dict[Callable[[Machine, Token], None], str] = {
            self._input: "input include subfile subfileinclude includestandalone @@input",
            self._import: "import subimport inputfrom subinputfrom includefrom subincludefrom",
            self._if_exists: "IfFileExists InputIfFileExists",
            self._listing: "lstinputlisting verbatiminput VerbatimInput inputminted",
            self._packages: "usepackage RequirePackage documentclass LoadClass",
            self._option: "DeclareOption",
            self._include_only: "includeonly",
            self._end_input: "endinput",
        }
        named = {f"\\{name}": act for act, names in by_action.items() for name in names.split()}
        return {**named, END_OF_FILE: self._leave}

    def enter(
        self, machine: Machine, name: str, folder: str = "", options: tuple[str, ...] | None = None
    ) -> None:
        """`options` are given for a style."""
        if any(name == file.name for file in self._open):
            return
        self._room -= len(self._project.text(name)) + 2000
        if self._room < 0 or len(self._open) > _MOST_NESTED:
            raise self._project.too_large()
        if name not in self._texts:
            self._listings |= listing_environments(self._project.text(name))
            self._texts[name] = without_comments(self._project.text(name), self._listings)
        text = self._texts[name]
        if self._open and options is None and "\\documentclass" in text and machine.in_document:
            text = text.partition("\\begin{document}")[2].partition("\\end{document}")[0]
        self.read[name] = None
        inherited = self._open[-1].folder if self._open else ""
        self._open.append(_Open(name, folder or inherited, machine.in_style, options or ()))
        machine.in_style |= options is not None
        if machine.in_style:
            self.styles.append(text)
        machine.tokens.push([*tokenize(text, machine.in_style), END_OF_FILE])

    def _leave(self, machine: Machine, _: Token) -> None:
        machine.in_style = self._open.pop().was_in_style
        if machine.output[-1:] != ["\n"]:
            machine.emit("\n")

    def _end_input(self, machine: Machine, _: Token) -> None:
        while machine.tokens.in_file():
            machine.tokens.pop()

    def _places(self, machine: Machine, name: str, endings: tuple[str, ...]) -> Iterator[str]:
        """TeX looks from the main file and along `\\input@path`; people, from the including one."""
        path = machine.meanings.get("\\input@path")
        listed = machine.text(path.body) if isinstance(path, Macro) else ""
        searched = re.findall(r"\{([^{}]*)\}", listed)
        folders = (
            *filter(None, [self._open[-1].folder]),
            self._root,
            *(posixpath.join(self._root, folder) for folder in searched),
            posixpath.dirname(self._open[-1].name),
        )
        for folder in folders:
            for ending in endings:
                yield posixpath.normpath(posixpath.join(folder, name.strip(' "') + ending))

    def _find(
        self, machine: Machine, name: str, endings: tuple[str, ...] = (".tex", "")
    ) -> str | None:
        return self._project.find(list(self._places(machine, name, endings)))

    def _missing(self, machine: Machine, name: str) -> None:
        if machine.in_style or name.removesuffix(".tex") in _DISTRIBUTED:
            return
        ending = "" if re.search(r"\.[a-zA-Z]\w*$", name) else ".tex"
        place = next(self._places(machine, name, (ending,)))
        machine.unread.add(MISSING, place)
        machine.mark(f"not in the source: {place}")

    def _input(self, machine: Machine, how: Token) -> None:
        machine.tokens.option()
        machine.tokens.spaces()
        name = machine.text() if machine.tokens.peek() == "{" else _bare_name(machine)
        excluded = self._only is not None and name.removesuffix(".tex") not in self._only
        if (how == "\\include" and excluded) or name.endswith(_PICTURES):
            return
        if found := self._find(machine, name):
            self.enter(machine, found, posixpath.dirname(found) if "subfile" in how else "")
        else:
            self._missing(machine, name)

    def _import(self, machine: Machine, _: Token) -> None:
        machine.tokens.take("*")
        name = posixpath.join(machine.text(), file := machine.text())
        if found := self._find(machine, name):
            self.enter(machine, found, found.rsplit("/", file.count("/") + 1)[0])
        else:
            self._missing(machine, name)

    def _if_exists(self, machine: Machine, how: Token) -> None:
        found = self._find(machine, machine.text())
        if found and how == "\\InputIfFileExists":
            first, _ = machine.tokens.argument(), machine.tokens.argument()
            self.enter(machine, found)
            machine.tokens.push(first)
        else:
            conditionals.choose(machine, how, bool(found))

    def _listing(self, machine: Machine, how: Token) -> None:
        options = joined(machine.tokens.option() or ())
        if how == "\\inputminted":
            machine.tokens.argument()
        name = machine.text()
        if not (found := self._find(machine, name, ("", ".tex"))):
            self._missing(machine, name)
            return
        text = self._project.text(found)
        machine.spend(how, len(text))
        self.read[found] = None
        lines = dict(re.findall(r"(first|last)line\s*=\s*([0-9]{1,9})", options))
        shown = text.split("\n")[: int(lines.get("last", len(text) + 1))]
        machine.emit(listing("\n".join(shown[max(int(lines.get("first", 1)) - 1, 0) :])))

    def _packages(self, machine: Machine, how: Token) -> None:
        options = tuple(map(str.strip, machine.text(machine.tokens.option() or ()).split(",")))
        names = machine.text()
        machine.emit(how, f"{{{names}}}")
        ending = ".cls" if how.lower().endswith("class") else ".sty"
        first, _, others = names.partition(",")
        name = first.strip()
        if others:
            machine.tokens.push([how, "[", ",".join(options) or " ", "]", "{", others, "}"])
        if machine.is_defined(f"\\loaded@{name}"):
            return
        machine.define(f"\\loaded@{name}", Macro(()))
        found = self._find(machine, name, (ending,)) or self._project.anywhere(name + ending)
        if found and not _RESTATED.fullmatch(posixpath.basename(name)):
            self.enter(machine, found, options=options)

    def _option(self, machine: Machine, _: Token) -> None:
        name = "*" if machine.tokens.take("*") else machine.text()
        code = machine.tokens.argument()
        if name in self._open[-1].options:
            # It takes effect at `\ProcessOptions`, after the defaults that may follow it.
            machine.tokens.push(["\\g@addto@macro", "\\@chosenoptions", "{", *code, "}"])

    def _include_only(self, machine: Machine, _: Token) -> None:
        self._only = {name.strip().removesuffix(".tex") for name in machine.text().split(",")}


def _bare_name(machine: Machine) -> str:
    name = ""
    while re.fullmatch(r"[\w./-]", token := machine.next_expanded()):
        name += token
    machine.tokens.push([token] if token else [])
    return name
