"""The part of TeX that decides what text there is: meanings, their scope, and expansion."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rubric_assets.corpus.formats.latex import commands
from rubric_assets.corpus.formats.latex.literals import literal
from rubric_assets.corpus.formats.latex.macros import Macro, Meaning
from rubric_assets.corpus.formats.latex.tokens import Token, Tokens, is_command, is_word, joined
from rubric_assets.corpus.formats.unread import Unread
from rubric_assets.errors import InputError

_MOST_USES = 100_000
_MOST_USES_IN_STYLES = 20_000
_MOST_GROWTH = 10_000_000
_TYPESETTING = frozenset(
    f"\\{name}" for name in ("futurelet", "catcode", "afterassignment", "halign", "setbox")
)

Action = Callable[["Machine", Token], None]


@dataclass
class _Group:
    in_formula: bool
    outer: dict[Token, Meaning] = field(default_factory=dict)


class Machine:
    def __init__(
        self, expansions: Mapping[Token, Action], actions: Mapping[Token, Action], where: str
    ) -> None:
        """`expansions` yield tokens, also inside a name or a test; `actions` change the state."""
        self.tokens = Tokens()
        self.output: list[Token] = []
        self.meanings: dict[Token, Meaning] = {}
        self.counts: dict[str, int] = {}
        """The authors' own counters and registers."""
        self.unread = Unread()
        self.in_formula = self.in_style = self.in_document = self.next_is_global = False
        self.comparing = False
        self._expansions, self._actions, self._where = expansions, actions, where
        self._groups: list[_Group] = []
        self._followable: dict[Token, bool] = {}
        self._uses = self._uses_in_styles = self._growth = 0

    def run(self, otherwise: Action) -> None:
        while self.tokens:
            token = self.tokens.pop()
            if not self.expand(token):
                token = self.primitive(token)
                self._actions.get(token, otherwise)(self, token)

    def expand(self, token: Token) -> bool:
        """Replace a token that was just read by what it stands for, if it can be expanded."""
        meaning = self.meanings.get(token, token)
        if isinstance(meaning, Macro):
            # A style may loop on what is not imitated here. Its definitions are still taken.
            self._uses_in_styles += self.in_style
            stuck = self.in_style and self._uses_in_styles > _MOST_USES_IN_STYLES
            if stuck or not self.can_follow(token):
                return False
            self.use(token, meaning, meaning.arguments(self.tokens))
        elif meaning in self._expansions:
            self._expansions[meaning](self, meaning)
        else:
            return False
        return True

    def use(self, name: Token, macro: Macro, arguments: list[list[Token]]) -> None:
        longest = max((sum(map(len, each)) for each in arguments), default=0)
        self.spend(name, macro.size + macro.places * longest)
        self.tokens.push(macro.filled(arguments))

    def spend(self, name: Token, characters: int) -> None:
        self._uses += 1
        self._growth += characters
        if self._uses > _MOST_USES or self._growth > _MOST_GROWTH:
            raise InputError(f"{self._where}: the macro {name[:60]} expands beyond all bounds")

    def primitive(self, token: Token) -> Token:
        meaning = self.meanings.get(token)
        known = isinstance(meaning, str) and ("@" not in meaning or self._is_built_in(meaning))
        return str(meaning) if known else token

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        outer, self.tokens = self.tokens, Tokens(tokens)
        result = []
        while self.tokens:
            token = self.tokens.pop()
            if token in ("\\noexpand", "\\unexpanded"):
                result += self.tokens.argument()
            elif not self.expand(token):
                result.append(token)
        self.tokens = outer
        return result

    def next_expanded(self) -> Token:
        """The next single token that cannot be expanded."""
        while token := self.tokens.next():
            if is_word(token):
                self.tokens.spaces()
            if not self.expand(token):
                break
        return token

    def text(self, tokens: Sequence[Token] | None = None) -> str:
        """The tokens, or else the next argument, expanded to a name or a value."""
        return joined(self.expanded(self.tokens.argument() if tokens is None else tokens)).strip()

    def is_defined(self, token: Token) -> bool:
        if token in self.meanings:
            meaning = self.meanings[token]
            return isinstance(meaning, Macro) or self._is_built_in(meaning)
        return self._is_built_in(token)

    def define(self, name: Token, meaning: Meaning) -> None:
        is_global, self.next_is_global = self.next_is_global, False
        if not name or name[1:] in commands.RESERVED or (self.in_style and self._is_built_in(name)):
            return
        if is_global:
            for group in self._groups:
                group.outer.pop(name, None)
        elif self._groups and name in self.meanings:
            # A first meaning outlives its group, which may be the argument of an unknown hook.
            self._groups[-1].outer.setdefault(name, self.meanings[name])
        self.meanings[name] = meaning
        self._followable.clear()

    def open_group(self) -> None:
        self._groups.append(_Group(self.in_formula))

    def close_group(self) -> None:
        if self._groups:
            group = self._groups.pop()
            self.in_formula = group.in_formula
            if group.outer:
                self.meanings |= group.outer
                self._followable.clear()

    def emit(self, *tokens: Token) -> None:
        if not self.in_style:
            self.output += tokens

    def mark(self, text: str) -> None:
        """Say in the text that something is missing, so that no one takes the paper for whole."""
        self.emit(f" ({literal(text)}) ")

    def _is_built_in(self, token: Token) -> bool:
        known = token in self._expansions or token in self._actions or token[1:] in commands.KNOWN
        return known or not is_command(token)

    def can_follow(self, name: Token) -> bool:
        """Not so a macro that works LaTeX's inner machinery: it is left as an unknown command."""
        macro = self.meanings.get(name)
        if not isinstance(macro, Macro):
            return self.is_defined(name)
        if name not in self._followable:
            self._followable[name] = not macro.from_style  # for a macro that leads back to itself
            self._followable[name] = _TYPESETTING.isdisjoint(macro.body) and all(
                self.can_follow(token)
                for token in macro.body
                if is_word(token) and ("@" in token or token == name)
            )
        return self._followable[name]
