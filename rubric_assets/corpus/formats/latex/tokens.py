"""LaTeX as a stream of tokens, onto which macros and inputs push more."""

import re
from collections.abc import Iterable, Sequence

Token = str
"""A command with its backslash, one character, or a short run of plain text."""

END_OF_FILE = "\0"
_REST = r"|\\.|#[1-9#]|[^\\{}\[\]$#\0]{1,120}|[^\0]"
_TOKEN = {
    False: re.compile(rf"\\[a-zA-Z]+{_REST}", re.DOTALL),
    True: re.compile(rf"\\[a-zA-Z@]+{_REST}", re.DOTALL),
}
_DEPTH = {"{": 1, "}": -1}


def tokenize(text: str, at_is_letter: bool = False) -> list[Token]:
    tokens: list[Token] = []
    for part in re.split(r"(\\makeat(?:letter|other))(?![a-zA-Z])", text):
        if part in ("\\makeatletter", "\\makeatother"):
            at_is_letter = part == "\\makeatletter"
        else:
            tokens += _TOKEN[at_is_letter].findall(part)
    return tokens


def is_command(token: Token) -> bool:
    return token.startswith("\\")


def is_word(token: Token) -> bool:
    """Whether it is a command of letters, after which TeX reads past spaces."""
    return is_command(token) and (token[-1].isalpha() or len(token) > 2)


def joined(tokens: Iterable[Token]) -> str:
    parts = [""]
    for token in tokens:
        # `\left` and `x` must not become the one command `\leftx`.
        glued = token[:1].isalpha() and token[:1].isascii() and is_word(parts[-1])
        parts += [" ", token] if glued else [token]
    return "".join(parts)


class Tokens:
    """No argument is read past the end of its file."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self._stack = list(reversed(tokens))

    def __bool__(self) -> bool:
        return bool(self._stack)

    def push(self, tokens: Sequence[Token]) -> None:
        self._stack.extend(reversed(tokens))

    def pop(self) -> Token:
        return self._stack.pop()

    def in_file(self) -> bool:
        return bool(self._stack) and self._stack[-1] != END_OF_FILE

    def peek(self) -> Token:
        """The next command or single character; empty at the end of the file."""
        if not self.in_file():
            return ""
        token = self._stack[-1]
        if len(token) > 1 and token[0] not in "\\#":
            self._stack[-1:] = [token[1:], token[0]]
        return self._stack[-1]

    def next(self) -> Token:
        return self.pop() if self.peek() else ""

    def spaces(self) -> list[Token]:
        skipped = []
        while self.peek().isspace():
            skipped.append(self.pop())
        return skipped

    def take(self, wanted: Token) -> bool:
        """Read past `wanted`, if it is next but for spaces."""
        skipped = self.spaces()
        if self.peek() == wanted:
            self.pop()
            return True
        self.push(skipped)
        return False

    def argument(self) -> list[Token]:
        self.spaces()
        if self.peek() in ("", "}"):
            return []
        return self._closed_by("}") if self.take("{") else [self.pop()]

    def option(self, opening: Token = "[", closing: Token = "]") -> list[Token] | None:
        if not self.take(opening):
            return None
        return self._closed_by("}") if opening == "{" else self.until([closing])

    def until(self, delimiter: Sequence[Token]) -> list[Token]:
        """What precedes `delimiter`, which counts only outside braces and is read too."""
        found: list[Token] = []
        ending = list(delimiter)
        while self.peek() not in ("", "}"):
            token = self.pop()
            if token == "{" and ending != ["{"]:
                found += ["{", *self._closed_by("}"), "}"]
                continue
            found.append(" " if token.isspace() and " " in ending else token)
            if found[-len(ending) :] == ending:
                return found[: -len(ending)]
        return found

    def _closed_by(self, closing: Token) -> list[Token]:
        found, depth = [], 0
        while self.in_file():
            token = self.pop()
            if token == closing and not depth:
                break
            depth += _DEPTH.get(token, 0)
            found.append(token)
        return found
