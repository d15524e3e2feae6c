"""What a command means: a macro with its parameters, or another command."""

from dataclasses import dataclass, field
from functools import cached_property

from rubric_assets.corpus.formats.latex.tokens import Token, Tokens, is_word

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


@dataclass(frozen=True)
class Required:
    delimiter: tuple[Token, ...] = ()

    def read(self, tokens: Tokens) -> list[Token]:
        return tokens.until(self.delimiter) if self.delimiter else tokens.argument()


@dataclass(frozen=True)
class Optional:
    default: tuple[Token, ...] = (NO_VALUE,)
    opening: Token = "["
    closing: Token = "]"

    def read(self, tokens: Tokens) -> list[Token]:
        given = tokens.option(self.opening, self.closing)
        return list(self.default) if given is None else given


@dataclass(frozen=True)
class Flag:
    token: Token = "*"

    def read(self, tokens: Tokens) -> list[Token]:
        return [TRUE if tokens.take(self.token) else FALSE]


Parameter = Required | Optional | Flag


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[Token, ...] = ()
    """What must follow its name, as the parenthesis in `\\def\\f(#1)`."""
    from_style: bool = field(default=False, compare=False)

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.body))

    @cached_property
    def places(self) -> int:
        """How often an argument is put in."""
        return sum(token[0] == "#" for token in self.body)

    def arguments(self, tokens: Tokens) -> list[list[Token]]:
        for token in self.prefix:
            tokens.take(token)
        if self.parameters and isinstance(self.parameters[0], Required):
            tokens.spaces()
        return [parameter.read(tokens) for parameter in self.parameters]

    def filled(self, arguments: list[list[Token]]) -> list[Token]:
        if not self.places:
            return list(self.body)
        result: list[Token] = []
        for token in self.body:
            if token[0] != "#" or len(token) == 1:
                result.append(token)
            elif token == "##":
                result.append("#")
            elif int(token[1]) <= len(arguments):
                result += arguments[int(token[1]) - 1]
        return result


Meaning = Macro | Token
"""A token is one that `\\let` gave a second name, with the meaning that LaTeX has for it."""


def with_parameters(tokens: list[Token]) -> tuple[Token, ...]:
    """With `#` and a digit as one token again, as in a definition that a macro makes."""
    result: list[Token] = []
    for token in tokens:
        if result[-1:] == ["#"] and token[0] in "123456789":
            result[-1:] = filter(None, [f"#{token[0]}", token[1:]])
        elif not (token.isspace() and result and is_word(result[-1]) and "xspace" in result[-1]):
            result.append(token)
    return tuple(result)
