"""Following only the branch that TeX would typeset."""

import operator
import re
from collections.abc import Callable

from rubric_assets.corpus.formats.latex.arithmetic import read_number, whole
from rubric_assets.corpus.formats.latex.machine import Action, Machine
from rubric_assets.corpus.formats.latex.macros import NO_VALUE, TRUE, Macro
from rubric_assets.corpus.formats.latex.tokens import (
    Token,
    Tokens,
    is_command,
    is_word,
    joined,
    tokenize,
)

UNDECIDED = "Text behind a LaTeX switch that the source does not set"
Outcome = bool | None
"""None where the source does not tell."""

_RELATIONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
# These choose between layouts of the same text.
_LAYOUT = ("dim", "vmode", "hmode", "inner", "void", "hbox", "vbox", "cat", "eof")
_OTHER_ENGINES = ("xetex", "luatex", "XeTeX", "LuaTeX", "tutex")


def _operand(machine: Machine) -> Token:
    token = machine.tokens.next()
    if is_word(token):
        machine.tokens.spaces()
    return token


def _same_meaning(machine: Machine) -> Outcome:
    def meaning(token: Token) -> object:
        found = machine.meanings.get(token, token)
        if isinstance(found, Macro):
            return joined(found.body), found.parameters
        # `\csname` makes `\relax` of what is undefined.
        return found if machine.is_defined(token) and found != "\\relax" else None

    return meaning(_operand(machine)) == meaning(_operand(machine))


def _same_character(machine: Machine) -> Outcome:
    first, second = machine.next_expanded(), machine.next_expanded()
    return first == second or (is_command(first) and is_command(second))


def _number(machine: Machine) -> int | None:
    machine.comparing = True
    number = read_number(machine)
    machine.comparing = False
    return number


def _compare(machine: Machine) -> Outcome:
    left = _number(machine)
    machine.tokens.spaces()
    if left is None or machine.tokens.peek() not in _RELATIONS:
        return None
    relation, right = _RELATIONS[machine.tokens.next()], _number(machine)
    return None if right is None else bool(relation(left, right))


def _odd(machine: Machine) -> Outcome:
    return None if (number := _number(machine)) is None else number % 2 == 1


_TESTS: dict[Token, Callable[[Machine], Outcome]] = {
    **{f"\\if{name}": lambda _: False for name in ("false", *_LAYOUT, *_OTHER_ENGINES)},
    **{f"\\if{name}": lambda _: True for name in ("true", "pdf", "pdftex", "PDFTeX")},
    "\\if": _same_character,
    "\\ifx": _same_meaning,
    "\\ifnum": _compare,
    "\\ifodd": _odd,
    "\\ifmmode": lambda machine: machine.in_formula,
    "\\ifdefined": lambda machine: machine.is_defined(_operand(machine)),
    "\\ifcsname": lambda machine: machine.is_defined(
        "\\" + machine.text(machine.tokens.until(["\\endcsname"]))
    ),
}


def is_unknown_switch(machine: Machine, token: Token) -> bool:
    """One that a class or a package declares, which does not come with the source."""
    if not token.startswith("\\if") or token == "\\iff" or machine.is_defined(token):
        return False
    return machine.tokens.peek() != "{"


def _skip(machine: Machine, ends: tuple[Token, ...]) -> tuple[Token, list[Token]]:
    """Read up to one of `ends` at this depth. Without one, nothing is skipped."""
    skipped, depth = [], 0
    while machine.tokens.in_file():
        skipped.append(machine.tokens.pop())
        token = machine.primitive(skipped[-1])
        if not depth and token in ends:
            if token != "\\fi":
                machine.tokens.spaces()
            return token, skipped[:-1]
        opens = token in _TESTS or token == "\\ifcase" or is_unknown_switch(machine, token)
        declared = [each for each in skipped[-3:-1] if not each.isspace()][-1:] == ["\\newif"]
        depth += (opens and not declared) - (token == "\\fi")
    machine.spend("\\if", sum(map(len, skipped)))
    machine.tokens.push(skipped)
    return "", []


def _left_out(machine: Machine, test: str, branch: list[Token]) -> None:
    if not machine.in_style and any(not token.isspace() for token in branch):
        machine.unread.add(UNDECIDED, test)
        machine.mark(f"not read: a passage behind {test}")


def branch(machine: Machine, test: Token) -> None:
    """A switch that cannot be decided is off, as `\\newif` leaves it."""
    unless = test == "\\unless"
    machine.tokens.spaces()
    name = _operand(machine) if unless else test
    outcome = _TESTS.get(machine.primitive(name), lambda _: None)(machine)
    if bool(outcome) == unless:
        _, skipped = _skip(machine, ("\\else", "\\fi"))
        if outcome is None and machine.in_document:
            _left_out(machine, name, skipped)


def _case(machine: Machine, test: Token) -> None:
    number = _number(machine)
    if number is None:
        _left_out(machine, test, [test])
    for _ in range(number or 0) if (number or 0) >= 0 else range(1000):
        if _skip(machine, ("\\or", "\\else", "\\fi"))[0] != "\\or":
            break


def _other_branch(machine: Machine, _: Token) -> None:
    _skip(machine, ("\\fi",))


def choose(machine: Machine, test: str, outcome: Outcome) -> None:
    """Between the next two arguments."""
    first, second = machine.tokens.argument(), machine.tokens.argument()
    if outcome is None and machine.in_document:
        _left_out(machine, test, first)
    machine.tokens.push(first if outcome else second)


def _flag(machine: Machine, name: str) -> Outcome:
    states = {"\\iftrue": True, "\\iffalse": False}
    return states.get(machine.primitive(f"\\if{name}"))


def _if_flag(machine: Machine, test: Token) -> None:
    name = machine.text()
    outcome = _flag(machine, f"toggle@{name}" if "toggle" in test else name)
    negated = test.startswith("\\not") and outcome is not None
    choose(machine, f"{test}{{{name}}}", not outcome if negated else outcome)


def _clause(machine: Machine, tokens: Tokens) -> Outcome:
    tokens.spaces()
    word = tokens.peek().lower()
    if word not in ("\\not", "\\(", "\\boolean", "\\equal", "\\isundefined", "\\isempty"):
        rest = []
        while tokens.peek().lower() not in ("", "\\and", "\\or", "\\)"):
            rest.append(tokens.next())
        machine.comparing = True
        parts = re.split("([<=>])", machine.text(rest))
        machine.comparing = False
        left, right = whole(parts[0]), whole(parts[-1])
        if len(parts) != 3 or left is None or right is None:
            return None
        return bool(_RELATIONS[parts[1]](left, right))
    tokens.next()
    if word == "\\not":
        return None if (inner := _clause(machine, tokens)) is None else not inner
    if word == "\\(":
        return _condition(machine, tokens)
    if word == "\\isundefined":
        return not machine.is_defined(joined(tokens.argument()).strip())
    value = machine.text(tokens.argument())
    if word == "\\boolean":
        return _flag(machine, value)
    return value == (machine.text(tokens.argument()) if word == "\\equal" else "")


def _condition(machine: Machine, tokens: Tokens) -> Outcome:
    """The test of `\\ifthenelse`, which is read from left to right."""
    outcome = _clause(machine, tokens)
    while (word := joined(tokens.argument()).lower()) in ("\\and", "\\or"):
        both, decisive = (outcome, _clause(machine, tokens)), word == "\\or"
        outcome = decisive if decisive in both else None if None in both else not decisive
    return outcome


def _if_then_else(machine: Machine, test: Token) -> None:
    choose(machine, test, _condition(machine, Tokens(machine.tokens.argument())))


def _if_expression(machine: Machine, test: Token) -> None:
    """etoolbox's `togl {a} and not bool {b}`, as `\\ifthenelse` would have it."""
    source = re.sub(r"togl\s*\{", "bool{toggle@", joined(machine.tokens.argument()))
    source = re.sub(r"(?<![\w{@])(?:not|and|or|bool)\b|[()]", r"\\\g<0>", source)
    tokens = Tokens(tokenize(source.replace("\\bool", "\\boolean")))
    choose(machine, test, _condition(machine, tokens))


def _if_given(machine: Machine, test: Token) -> None:
    """`\\IfValueTF`, `\\IfBooleanT` and their kin."""
    given = machine.tokens.argument()
    outcome = TRUE in given if "Boolean" in test else (NO_VALUE in given) == ("NoValue" in test)
    if test.endswith("TF"):
        choose(machine, test, outcome)
    elif (only := machine.tokens.argument()) and outcome == test.endswith("T"):
        machine.tokens.push(only)


def _if_next(machine: Machine, test: Token) -> None:
    wanted = "*" if test == "\\@ifstar" else "".join(machine.tokens.argument())
    first, second = machine.tokens.argument(), machine.tokens.argument()
    found = machine.tokens.take(wanted)
    machine.tokens.push([*first, *[wanted] * (test != "\\@ifstar")] if found else second)


EXPANSIONS: dict[Token, Action] = {
    **dict.fromkeys((*_TESTS, "\\unless"), branch),
    **dict.fromkeys(("\\else", "\\or"), _other_branch),
    **dict.fromkeys(("\\iftoggle", "\\nottoggle", "\\ifbool", "\\notbool"), _if_flag),
    **dict.fromkeys(("\\@ifstar", "\\@ifnextchar"), _if_next),
    **{
        f"\\If{what}{branches}": _if_given
        for what in ("Boolean", "Value", "NoValue")
        for branches in ("TF", "T", "F")
    },
    "\\fi": lambda machine, token: None,
    "\\ifcase": _case,
    "\\ifthenelse": _if_then_else,
    "\\ifboolexpr": _if_expression,
}
