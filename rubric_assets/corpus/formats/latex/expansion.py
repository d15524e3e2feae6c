"""One document with its inputs read, its macros expanded and its switches decided."""

from dataclasses import dataclass
from functools import cache

from rubric_assets.corpus.formats.latex import arithmetic, commands, conditionals, definitions
from rubric_assets.corpus.formats.latex.inputs import Inputs
from rubric_assets.corpus.formats.latex.machine import Action, Machine
from rubric_assets.corpus.formats.latex.macros import Macro
from rubric_assets.corpus.formats.latex.project import Project
from rubric_assets.corpus.formats.latex.standard import PRELUDE, PSEUDOCODE
from rubric_assets.corpus.formats.latex.tokens import Token, joined, tokenize
from rubric_assets.corpus.formats.unread import Unread
from rubric_assets.errors import InputError

_EXPANSIONS = definitions.EXPANSIONS | arithmetic.EXPANSIONS | conditionals.EXPANSIONS
_TEXT_IN_FORMULAS = ("\\text", "\\mbox", "\\textrm", "\\textbf", "\\textit")


@dataclass(frozen=True)
class Expanded:
    text: str
    styles: str
    """The style files that come with it, for the theorems that they declare."""
    files: tuple[str, ...]
    unread: Unread


def expand(project: Project, main: str) -> Expanded:
    inputs, document = Inputs(project, main), _Document()
    actions = definitions.ACTIONS | arithmetic.ACTIONS | inputs.actions() | document.actions()
    machine = Machine(_EXPANSIONS, actions, str(project.path))
    try:
        document.prepare(machine)
        inputs.enter(machine, main)
        machine.run(_other)
    except RecursionError:
        raise InputError(f"{project.path}: its macros are nested too deeply") from None
    text = joined(machine.output)
    return Expanded(text, "\n".join(inputs.styles), tuple(inputs.read), machine.unread)


def _other(machine: Machine, token: Token) -> None:
    machine.next_is_global = False
    if conditionals.is_unknown_switch(machine, token):
        conditionals.branch(machine, token)
    else:
        machine.emit(token)


@cache
def _standard(text: str) -> list[Token]:
    return tokenize(text.replace("\n", ""), at_is_letter=True)


class _Document:
    """Groups, environments and formulas: what the meaning of a command depends on."""

    def __init__(self) -> None:
        self._environments: list[str] = []
        self._displayed = False
        self._front: list[Token] = []
        self._standard: dict[Token, object] = {}

    def actions(self) -> dict[Token, Action]:
        return {
            **dict.fromkeys(("{", "\\begingroup", "\\bgroup"), self._open),
            **dict.fromkeys(("}", "\\endgroup", "\\egroup"), self._close),
            **dict.fromkeys(("$", "\\(", "\\)", "\\[", "\\]"), self._formula),
            **dict.fromkeys(("\\title", "\\icmltitle", "\\abstract"), self._front_matter),
            "\\begin": self._begin,
            "\\end": self._end,
            "\\@end": self._ended,
            "\\@standard": self._define_standard,
            "\\;": self._end_of_step,
            "\\\\": self._end_of_step,
        }

    def prepare(self, machine: Machine) -> None:
        machine.meanings["\\xspace"] = Macro(())
        machine.tokens.push(_standard(PRELUDE))
        machine.run(_other)
        machine.output.clear()

    def _open(self, machine: Machine, token: Token) -> None:
        machine.open_group()
        before = machine.output[-1] if machine.output else ""
        if before == "\\ensuremath" or before in _TEXT_IN_FORMULAS:
            machine.in_formula = before == "\\ensuremath"
        machine.emit(token)

    def _close(self, machine: Machine, token: Token) -> None:
        machine.close_group()
        machine.emit(token)

    def _formula(self, machine: Machine, token: Token) -> None:
        if token == "$" and machine.tokens.peek() == "$" and self._displayed == machine.in_formula:
            self._displayed = not machine.in_formula
            machine.emit(machine.tokens.pop())
        machine.in_formula = not machine.in_formula if token == "$" else token in ("\\(", "\\[")
        machine.emit(token)

    def _front_matter(self, machine: Machine, token: Token) -> None:
        """These are typeset later, so they may use what is defined after them."""
        if machine.in_document or machine.in_style:
            machine.emit(token)
            return
        machine.tokens.option()
        self._front += [token, "{", *machine.tokens.argument(), "}"]

    def _begin(self, machine: Machine, token: Token) -> None:
        name = machine.text()
        if machine.in_style:
            return
        if name == "document" and not machine.in_document:
            machine.in_document, machine.in_formula = True, False
            machine.tokens.push([*self._front, "\\begin{document}"])
            return
        machine.open_group()
        self._environments.append(name)
        machine.emit(token, f"{{{name}}}")
        kind = name.rstrip("*")
        macro = machine.meanings.get(definitions.opening(name))
        if kind in commands.UNSHOWN:
            _body(machine, name)
        elif isinstance(macro, Macro) and machine.can_follow(definitions.opening(name)):
            arguments = macro.arguments(machine.tokens)
            if definitions.BODY in macro.body:
                machine.define(definitions.BODY, Macro(tuple(_body(machine, name))))
            machine.use(f"of the environment {name}", macro, arguments)
        elif kind in PSEUDOCODE:
            machine.tokens.push(_standard(PSEUDOCODE[kind]))
        machine.in_formula |= kind in commands.FORMULAS

    def _end(self, machine: Machine, token: Token) -> None:
        name = machine.text()
        if machine.in_style:
            return
        if name == "document":
            machine.emit(token, "{document}")
            while machine.tokens:
                machine.tokens.pop()
            return
        machine.tokens.push(["\\@end", "{", name or " ", "}"])
        if name in self._environments and machine.can_follow(definitions.opening(name)):
            machine.expand(definitions.closing(name))

    def _ended(self, machine: Machine, _: Token) -> None:
        machine.emit("\\end", f"{{{machine.text()}}}")
        if self._environments:
            self._environments.pop()
            machine.close_group()

    def _define_standard(self, machine: Machine, _: Token) -> None:
        """A command of the environment just begun, unless the authors have their own."""
        name = machine.tokens.peek()
        own = name in machine.meanings and machine.meanings[name] is not self._standard.get(name)
        kept = machine.meanings.get(name) if own and machine.can_follow(name) else None
        definitions.ACTIONS["\\NewDocumentCommand"](machine, "\\NewDocumentCommand")
        if kept is None:
            self._standard[name] = machine.meanings.get(name)
        else:
            machine.define(name, kept)

    def _end_of_step(self, machine: Machine, token: Token) -> None:
        innermost = [name.rstrip("*") for name in self._environments if name not in commands.SIZES]
        if not machine.in_formula and innermost[-1:] and innermost[-1] in PSEUDOCODE:
            machine.tokens.option()
            machine.emit("\\item", "{", "}")
        else:
            machine.emit(token)


def _body(machine: Machine, environment: str) -> list[Token]:
    """Read up to the environment's `\\end`, which is left to come next."""
    body: list[Token] = []
    while machine.tokens.in_file():
        body.append(machine.tokens.pop())
        if body[-1] == "\\end":
            body += ["{", *(name := machine.tokens.argument()), "}"]
            if joined(name) == environment:
                machine.tokens.push(body[-len(name) - 3 :])
                return body[: -len(name) - 3]
    return body
