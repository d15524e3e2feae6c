"""The ways in which authors define commands and environments."""

import re
from itertools import groupby

from rubric_assets.corpus.formats.latex import commands
from rubric_assets.corpus.formats.latex.machine import Action, Machine
from rubric_assets.corpus.formats.latex.macros import (
    Flag,
    Macro,
    Optional,
    Parameter,
    Required,
    with_parameters,
)
from rubric_assets.corpus.formats.latex.tokens import Token, Tokens, is_command, joined, tokenize

BODY = "\\BODY"
"""In the opening of an environment, it stands for all that the environment holds."""


def opening(environment: str) -> Token:
    return f"\\begin {environment}"


def closing(environment: str) -> Token:
    return f"\\end {environment}"


def _name(machine: Machine) -> Token:
    machine.tokens.take("*")
    name = machine.tokens.argument()
    if "\\csname" in name:
        inner = name[name.index("\\csname") + 1 :]
        return "\\" + machine.text(Tokens(inner).until(["\\endcsname"]))
    return next(filter(is_command, name), "")


def _define(
    machine: Machine,
    name: Token,
    body: list[Token],
    parameters: tuple[Parameter, ...] = (),
    prefix: tuple[Token, ...] = (),
) -> None:
    if not any(token.lower().startswith(("\\if", "\\@if")) for token in body):
        # Nothing would ever end such a recursion.
        body = [token for token in body if token != name]
    if name.removeprefix("\\the") in commands.NUMBERED and not machine.in_style:
        # LaTeX's own counters are kept while the text is rendered.
        form = re.sub(r"\\countervalue\{(\w+)\}\{(\w+)\}", r"<\1 \2>", machine.text(body))
        form = re.sub(r"\\the([a-z]+)\s*", r"<the \1>", form)
        machine.emit("\\counterform", "{", name[4:], "}{", re.sub(r"\\\w*|[{}]", "", form), "}")
        return
    machine.define(name, Macro(with_parameters(body), parameters, prefix, machine.in_style))


def _counted_parameters(machine: Machine) -> tuple[Parameter, ...]:
    count = joined(machine.tokens.option() or ()).strip()
    default = machine.tokens.option()
    parameters: list[Parameter] = [Required()] * (int(count) if count in set("123456789") else 0)
    if default is not None:
        parameters[:1] = [Optional(tuple(default))]
    return tuple(parameters)


def _specified_parameters(machine: Machine) -> tuple[Parameter, ...]:
    """As `\\NewDocumentCommand` takes them: `s O{default} m`."""
    letters = Tokens(machine.tokens.argument())
    parameters: list[Parameter] = []
    while letter := letters.next():
        if letter in ("m", "v"):
            parameters.append(Required())
        elif letter in ("s", "t"):
            parameters.append(Flag("*" if letter == "s" else letters.next()))
        elif letter in set("oOgGdDrR"):
            usual = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower())
            first, last = usual or (letters.next(), letters.next())
            default = tuple(letters.argument()) if letter.isupper() else Optional().default
            parameters.append(Optional(default, first, last))
    return tuple(parameters)


def _parameters(machine: Machine, how: Token) -> tuple[Parameter, ...]:
    return _specified_parameters(machine) if "Document" in how else _counted_parameters(machine)


def _command(machine: Machine, how: Token) -> None:
    name, parameters, body = _name(machine), _parameters(machine, how), machine.tokens.argument()
    if not (how.lower().startswith("\\provide") and name in machine.meanings):
        _define(machine, name, body, parameters)


def _def(machine: Machine, how: Token) -> None:
    machine.tokens.spaces()
    name = machine.tokens.next()
    machine.tokens.spaces()
    pattern = with_parameters(machine.tokens.until(["{"]))
    machine.tokens.push(["{"])
    body = machine.tokens.argument()
    parts: list[list[Token]] = [[]]
    for is_parameter, tokens in groupby(pattern, lambda token: token.startswith("#")):
        if is_parameter:
            parts += [[] for _ in tokens]
        else:
            parts[-1] = [" " if token.isspace() else token for token in tokens]
    if how in ("\\edef", "\\xdef"):
        body = machine.expanded(body)
    machine.next_is_global |= how in ("\\gdef", "\\xdef")
    if is_command(name):
        parameters = tuple(Required(tuple(part)) for part in parts[1:])
        _define(machine, name, body, parameters, tuple(parts[0]))


def _let(machine: Machine, _: Token) -> None:
    name = _name(machine)
    machine.tokens.take("=")
    if other := next(iter(machine.tokens.argument()), ""):
        machine.define(name, machine.meanings.get(other, other))


def _global(machine: Machine, _: Token) -> None:
    machine.tokens.spaces()
    machine.next_is_global = True


def _operator(machine: Machine, _: Token) -> None:
    name = _name(machine)
    _define(machine, name, ["\\operatorname", "{", *machine.tokens.argument(), "}"])


def _delimiters(machine: Machine, _: Token) -> None:
    name, left, right = _name(machine), machine.tokens.argument(), machine.tokens.argument()
    _define(machine, name, [*left, "#3", *right], (Flag(), Optional(), Required()))


def _environment(machine: Machine, how: Token) -> None:
    machine.tokens.take("*")
    name, parameters = machine.text(), _parameters(machine, how)
    before = machine.tokens.argument()
    after = [] if how.endswith("Environ") else machine.tokens.argument()
    if how.endswith("Environ") or "\\comment" in before:
        # An unused mention is enough for the body to be taken, and not shown.
        before = [*before * ("\\comment" not in before), "\\@gobble", "{", BODY, "}"]
    if name.rstrip("*") not in commands.RESERVED_ENVIRONMENTS:
        _define(machine, opening(name), before, parameters)
        _define(machine, closing(name), after)


def _switch(machine: Machine, _: Token) -> None:
    if (name := _name(machine)).startswith("\\if"):
        machine.define(name, "\\iffalse")
        for value in ("true", "false"):
            machine.define(f"\\{name[3:]}{value}", Macro(("\\let", name, f"\\if{value}")))


def _append(machine: Machine, _: Token) -> None:
    name, more = _name(machine), machine.tokens.argument()
    if isinstance(macro := machine.meanings.get(name), Macro):
        _define(machine, name, [*macro.body, *more], macro.parameters)


def _csname(machine: Machine, _: Token) -> None:
    machine.tokens.push(["\\" + (machine.text(machine.tokens.until(["\\endcsname"])) or "relax")])


def _expandafter(machine: Machine, _: Token) -> None:
    machine.tokens.spaces()
    first = machine.tokens.next()
    if is_command(first):
        machine.tokens.spaces()
    second = machine.tokens.next()
    if second and not machine.expand(second):
        machine.tokens.push([second])
    machine.tokens.push([first] if first else [])


def _each(machine: Machine, how: Token) -> None:
    """`\\foreach \\x in {a, b} {…}`, for a list that is written out."""
    variable = machine.tokens.argument()
    rest = joined(machine.tokens.until(["i", "n"])).strip()
    values, body = machine.text(), machine.tokens.argument()
    if rest or "..." in values:
        machine.emit(how, " ")
        return
    for value in reversed(values.split(",")):
        machine.spend(how, sum(map(len, body)))
        machine.tokens.push(["\\def", *variable, "{", *tokenize(value.strip()), "}", *body])


def _for_all(names: str, action: Action) -> dict[Token, Action]:
    return {f"\\{name}": action for name in names.split()}


EXPANSIONS = _for_all("csname", _csname) | _for_all("expandafter", _expandafter)
ACTIONS = (
    _for_all(
        "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd "
        "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand "
        "NewExpandableDocumentCommand",
        _command,
    )
    | _for_all(
        "newenvironment renewenvironment NewDocumentEnvironment RenewDocumentEnvironment "
        "NewEnviron RenewEnviron",
        _environment,
    )
    | _for_all("def gdef edef xdef", _def)
    | _for_all("let NewCommandCopy LetLtxMacro", _let)
    | _for_all("global", _global)
    | _for_all("DeclareMathOperator", _operator)
    | _for_all("DeclarePairedDelimiter", _delimiters)
    | _for_all("newif", _switch)
    | _for_all("g@addto@macro appto gappto", _append)
    | _for_all("foreach", _each)
)
