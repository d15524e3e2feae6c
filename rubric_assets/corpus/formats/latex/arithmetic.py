"""The authors' own counters, and the whole numbers that commands take."""

import re

from rubric_assets.corpus.formats.dingbats import dingbat
from rubric_assets.corpus.formats.latex.counters import in_numerals
from rubric_assets.corpus.formats.latex.literals import literal
from rubric_assets.corpus.formats.latex.machine import Action, Machine
from rubric_assets.corpus.formats.latex.macros import Macro
from rubric_assets.corpus.formats.latex.tokens import Token

_WHOLE = re.compile(r"[-+]?[0-9]{1,10}")


def read_number(machine: Machine) -> int | None:
    """None for what only typesetting would tell, such as a page number."""
    digits = ""
    while token := machine.next_expanded():
        if token.isspace() and not digits:
            continue
        if not re.fullmatch(r"[0-9]" if digits else r"[-+0-9]", token):
            machine.tokens.push([] if token.isspace() else [token])
            break
        digits += token
        # A conditional may end the number, and has to wait for the outcome.
        if machine.tokens.peek() in ("\\else", "\\fi", "\\or"):
            break
    return whole(digits)


def whole(text: str) -> int | None:
    return int(text) if _WHOLE.fullmatch(text.strip()) else None


def _new_counter(machine: Machine, _: Token) -> None:
    name = machine.text()
    machine.tokens.option()
    machine.counts[name] = 0
    machine.define(f"\\the{name}", Macro(("\\arabic", "{", name or " ", "}")))


def _change(machine: Machine, how: Token) -> None:
    name = machine.text()
    amount = "1" if "step" in how else machine.text()
    if name in machine.counts:
        start = 0 if how == "\\setcounter" else machine.counts[name]
        machine.counts[name] = start + (whole(amount) or 0)
    elif how == "\\setcounter":
        # LaTeX's own counters are kept while the text is rendered.
        machine.emit(how, f"{{{name}}}{{{amount}}}")


def _show(machine: Machine, how: Token) -> None:
    name = machine.text()
    if name not in machine.counts:
        machine.tokens.push(["\\countervalue", "{", how[1:], "}", "{", name or " ", "}"])
    else:
        machine.tokens.push([in_numerals(machine.counts[name], how[1:])])


def _new_register(machine: Machine, _: Token) -> None:
    name = "".join(machine.tokens.argument())
    machine.counts[name] = 0
    machine.define(name, Macro(("\\@register", "{", name[1:] or " ", "}")))


def _register(machine: Machine, _: Token) -> None:
    """Its value; or, followed by `=`, an assignment. In a test, `=` compares."""
    name = "\\" + machine.text()
    if not machine.comparing and machine.tokens.take("="):
        machine.counts[name] = read_number(machine) or 0
    else:
        machine.tokens.push([str(machine.counts.get(name, 0))])


def _advance(machine: Machine, _: Token) -> None:
    name = "".join(machine.tokens.argument())
    if machine.tokens.take("b"):
        machine.tokens.take("y")
    amount = read_number(machine)
    if name in machine.counts:
        machine.counts[name] += amount or 0


def _sign(machine: Machine, how: Token) -> None:
    """A character by its number in a font."""
    code = read_number(machine) if how == "\\char" else whole(machine.text())
    if how == "\\ding":
        sign = dingbat(code or 0)
    else:
        sign = literal(chr(code)) if code and 32 <= code < 127 else None
    machine.emit(sign or how, *[" "] * (not sign))


def _sum(machine: Machine, _: Token) -> None:
    """`\\numexpr` is worked out for sums; any other is shown as it is written."""
    terms = machine.text(machine.tokens.until(["\\relax"])).replace(" ", "")
    if re.fullmatch(r"(?:[-+]?[0-9]{1,10})(?:[-+][0-9]{1,10})*", terms):
        machine.tokens.push([str(sum(map(int, re.findall(r"[-+]?[0-9]+", terms))))])
    else:
        machine.tokens.push(["(", terms or " ", ")"])


EXPANSIONS: dict[Token, Action] = {
    **{f"\\{how}": _show for how in ("arabic", "value", "alph", "Alph", "roman", "Roman")},
    "\\@register": _register,
    "\\numexpr": _sum,
}
ACTIONS: dict[Token, Action] = {
    **{f"\\{how}counter": _change for how in ("set", "addto", "step", "refstep")},
    "\\newcounter": _new_counter,
    "\\newcount": _new_register,
    "\\advance": _advance,
    **dict.fromkeys(("\\ding", "\\char", "\\symbol"), _sign),
}
