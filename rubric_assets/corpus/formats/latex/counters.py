"""The numbers that LaTeX would give to sections, floats, equations and theorems."""

import re
from collections import Counter
from dataclasses import dataclass

from rubric_assets.corpus.formats.headings import ROMAN
from rubric_assets.corpus.formats.latex.commands import SECTIONS

_THEOREM = re.compile(
    r"\\newtheorem\s*\{(?P<name>\w+)\}\s*(?:\[(?P<shared>\w+)\])?\s*\{(?P<title>[^{}]*)\}"
    r"(?:\[(?P<within>\w+)\])?"
)


@dataclass(frozen=True)
class Target:
    """What a label refers to."""

    kind: str
    number: str

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"


class Counters:
    def __init__(self, source: str, styles: str = "") -> None:
        self.theorems = {match["name"]: match for match in _THEOREM.finditer(styles + source)}
        self.labels: dict[str, Target] = {}
        self.current = Target("Section", "0")
        self.counts: Counter[str] = Counter()
        self.forms: dict[str, str] = {}
        """How the authors have a counter shown, as in `S<arabic table>` or `<the section>`."""
        self._within_sections: set[str] = set()
        self._levels = SECTIONS if re.search(r"\\chapter(?![a-zA-Z])", source) else SECTIONS[1:]
        self._roman = bool(re.search(r"\\documentclass[^{]*\{IEEEtran\}", source))
        self._in_appendix = False

    def start_appendix(self) -> None:
        self._in_appendix = True
        self.forms.pop(self._levels[0], None)
        self._reset(self._levels)

    def number_within_sections(self, kind: str) -> None:
        self._within_sections.add(kind)
        self.forms[kind] = f"<the section>.<arabic {kind}>"

    def shown(self, kind: str, inside: tuple[str, ...] = ()) -> str:
        """What `\\thetable` gives, for the kind `table`."""

        def part(match: re.Match[str]) -> str:
            how, name = match.groups()
            if how == "the":
                return self.shown(name, (*inside, kind))
            return in_numerals(self.counts[name], how)

        if kind in self.forms and kind not in inside:
            return re.sub(r"<(\w+) (\w+)>", part, self.forms[kind], count=4)
        if kind not in self._levels:
            return str(self.counts[kind])
        depth = self._levels.index(kind)
        if not depth:
            return self._top()
        return f"{self.shown(self._levels[depth - 1], inside)}.{self.counts[kind]}"

    def section(self, level: str) -> str:
        """Step the level's counter. Returns the number that its heading shows."""
        depth = self._levels.index(level)
        self.counts[level] += 1
        self._reset(self._levels[depth + 1 :])
        if level == "section":
            self._reset(tuple(name for name, found in self.theorems.items() if found["within"]))
            self._reset(tuple(self._within_sections))
        parts = [self._top(), *(str(self.counts[name]) for name in self._levels[1 : depth + 1])]
        number = shown = self.shown(level)
        if self._roman and not self._in_appendix:
            parts[1:2] = [_letter(int(part)) for part in parts[1:2]]
            number, shown = "-".join(parts[:2]) + "".join(parts[2:]), f"{parts[-1]}."
        self.current = Target("Appendix" if self._in_appendix else "Section", number)
        return shown

    def step(self, kind: str) -> Target:
        self.counts[kind] += 1
        self.current = Target(kind.capitalize(), self.shown(kind))
        return self.current

    def theorem(self, name: str) -> Target:
        counter = self.theorems[name]["shared"] or name
        self.counts[counter] += 1
        within = counter in self.theorems and self.theorems[counter]["within"]
        number = f"{self._top()}.{self.counts[counter]}" if within else str(self.counts[counter])
        self.current = Target(self.theorems[name]["title"], number)
        return self.current

    def _top(self) -> str:
        count = self.counts[self._levels[0]]
        if self._in_appendix:
            return _letter(count)
        return ROMAN[count - 1] if self._roman and 0 < count <= len(ROMAN) else str(count)

    def _reset(self, names: tuple[str, ...]) -> None:
        for name in names:
            self.counts[name] = 0


def in_numerals(count: int, how: str) -> str:
    """`how` is the name of LaTeX's command: `arabic`, `Alph`, `roman`."""
    shown = str(count)
    if how.lower() == "alph" and 0 < count <= 26:
        shown = _letter(count)
    elif how.lower() == "roman" and 0 < count <= len(ROMAN):
        shown = ROMAN[count - 1]
    return shown if how[:1].isupper() else shown.lower()


def _letter(count: int) -> str:
    return chr(ord("A") + (max(count, 1) - 1) % 26)
