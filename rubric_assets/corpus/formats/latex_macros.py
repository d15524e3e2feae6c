"""Expanding the macros that a paper's authors defined, which hold its names and notation."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from rubric_assets.errors import InputError

_DEFINITION = re.compile(
    r"\\(?P<how>(?:new|renew|provide)command|DeclareRobustCommand|DeclareMathOperator)\*?\s*"
    r"(?:\{\s*\\(?P<braced>[a-zA-Z@]+|.)\s*\}|\\(?P<bare>[a-zA-Z@]+))\s*"
    r"(?:\[(?P<count>\d)\]\s*)?(?:\[(?P<default>[^\]]*)\]\s*)?(?=\{)"
    r"|\\[gex]?def\s*\\(?P<plain>[a-zA-Z@]+|.)\s*(?P<parameters>(?:#\d)*)\s*(?=\{)"
)
_USE = re.compile(r"\\(?:[a-zA-Z]+|.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(r"\s*(?:(\{)|(\\[a-zA-Z]+|\\?.))", re.DOTALL)
_OPTION = re.compile(r"\[([^\]]{0,500})\]")
_MOST_NESTED = 12
_MOST_USES = 100_000
_MOST_GROWTH = 10_000_000


@dataclass(frozen=True)
class _Macro:
    body: str
    arguments: int
    default: str | None


def group(text: str, start: int) -> tuple[str, int]:
    """The content of the braces that open at `start`, and where they end."""
    depth = 0
    for match in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if not depth:
            return text[start + 1 : match.start()], match.end()
    return text[start + 1 :], len(text)


class Macros:
    def __init__(self, reserved: Collection[str], where: str) -> None:
        """`reserved` are the commands whose usual meaning is wanted, however a style sets them."""
        self._reserved = reserved
        self._where = where
        self._macros: dict[str, _Macro] = {}
        self._uses = self._growth = 0

    def learn(self, text: str) -> str:
        """Take in the definitions, and return the text without them."""
        kept, done = [], 0
        while match := _DEFINITION.search(text, done):
            kept.append(text[done : match.start()])
            body, done = group(text, match.end())
            name = match["braced"] or match["bare"] or match["plain"]
            if match["how"] == "DeclareMathOperator":
                body = f"\\operatorname{{{body}}}"
            count = int(match["count"] or 0) or len(match["parameters"] or "") // 2
            # Commands with an @ are a style's machinery, not text.
            if name not in self._reserved and not re.search(r"\\[a-zA-Z]*@[a-zA-Z]", body):
                self._macros[name] = _Macro(body, count, match["default"])
        return "".join(kept) + text[done:]

    def expand(self, text: str, inside: tuple[str, ...] = ()) -> str:
        parts, done = [], 0
        while match := _USE.search(text, done):
            name = match[0][1:]
            if name not in self._macros or name in inside or len(inside) > _MOST_NESTED:
                parts.append(text[done : match.end()])
                done = match.end()
                continue
            parts.append(text[done : match.start()])
            arguments, done = _arguments(self._macros[name], text, match.end())
            expanded = self._use(name, [self.expand(each, inside) for each in arguments], inside)
            # `\left\name` must not become the one command `\leftx`.
            glued = expanded[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", "".join(parts[-2:])[-30:])
            parts.append(f" {expanded}" if glued else expanded)
        return "".join(parts) + text[done:]

    def _use(self, name: str, arguments: list[str], inside: tuple[str, ...]) -> str:
        body = self.expand(self._macros[name].body, (*inside, name))
        self._uses += 1
        self._growth += len(body) + body.count("#") * max(map(len, arguments), default=0)
        if self._uses > _MOST_USES or self._growth > _MOST_GROWTH:
            raise InputError(f"{self._where}: the macro \\{name} expands beyond all bounds")
        body = re.sub(r"\\xspace\b\s*", "", body)
        return re.sub(r"#([1-9])", lambda m: "".join(arguments[int(m[1]) - 1 : int(m[1])]), body)


def _arguments(macro: _Macro, text: str, at: int) -> tuple[list[str], int]:
    arguments = []
    if macro.default is not None:
        option = _OPTION.match(text, at)
        arguments.append(option[1] if option else macro.default)
        at = option.end() if option else at
    while len(arguments) < macro.arguments and (token := _TOKEN.match(text, at)):
        argument, at = group(text, token.start(1)) if token[1] else (token[2], token.end())
        arguments.append(argument)
    return arguments, at
