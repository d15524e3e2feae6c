"""A MathML formula as text: its LaTeX where the page has it, else from its structure."""

from dataclasses import dataclass, field

from rubric_assets.corpus.formats.scripts import fraction, lowered, raised, settled, term

_UNSHOWN = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065), " ")
_MOST_NESTED = 100


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    parts: list[str] = field(default_factory=list)


class Formula:
    """Is fed the tags and text inside one `<math>`."""

    def __init__(self, latex: str) -> None:
        self._latex = latex
        self._open = [_Element("math", {})]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) < _MOST_NESTED:
            self._open.append(_Element(tag.removeprefix("mml:"), attributes))

    def add(self, text: str) -> None:
        if text.strip():
            self._open[-1].parts.append(text if self._open[-1].tag == "mtext" else text.strip())

    def end(self, tag: str) -> None:
        if len(self._open) > 1 and self._open[-1].tag == tag.removeprefix("mml:"):
            element = self._open.pop()
            if element.tag == "annotation" and "tex" in element.attributes.get("encoding", ""):
                self._latex = self._latex or "".join(element.parts)
            self._open[-1].parts.append(_written(element))

    def text(self) -> str:
        while len(self._open) > 1:
            self.end(self._open[-1].tag)
        if self._latex:
            return f"${self._latex}$"
        return settled("".join(self._open[0].parts)).translate(_INVISIBLE)


def _written(element: _Element) -> str:
    first, second, third = [*element.parts, "", "", ""][:3]
    if element.tag in _UNSHOWN:
        return ""
    if element.tag == "mfenced":
        opening, closing = element.attributes.get("open", "("), element.attributes.get("close", ")")
        return f"{opening}{', '.join(element.parts)}{closing}"
    forms = {
        **dict.fromkeys(("msup", "mover"), first + raised(second)),
        **dict.fromkeys(("msub", "munder"), first + lowered(second)),
        **dict.fromkeys(("msubsup", "munderover"), first + lowered(second) + raised(third)),
        "mfrac": f" {fraction(settled(first), settled(second))} ",
        "msqrt": "√" + term(settled("".join(element.parts))),
        "mroot": term(settled(first)) + raised(f"1/{second}"),
        "mtable": f"[{'; '.join(element.parts)}]",
        "mtr": ", ".join(element.parts),
        "mspace": " ",
    }
    return forms.get(element.tag, "".join(element.parts))
