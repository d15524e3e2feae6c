"""From headings and paragraphs in reading order to a paper's sections, without references."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rubric_assets.corpus.formats.headings import APPENDIX, CAPTION, REFERENCES
from rubric_assets.corpus.paper import Section

FRONT_MATTER = "Front matter"
_TABLE = re.compile(r"\||<table|\\begin\{(?:tabular|table|figure)")
_NUMBER = re.compile(r"[-−+±(]?[\d.]*\d[%)×]?(?:±[\d.]+)?|±")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_FIRST_REFERENCE = re.compile(r"\[1\] [A-Z][\w-]*[.,] (?s:.{0,400}?)\b(?:19|20)\d\d\b")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff]")
# Ligatures, and the full-width forms that OCR puts into headings such as `2．1．`.
_LIGATURES = dict(zip(range(0xFB00, 0xFB05), ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
_NARROW = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}


@dataclass(frozen=True)
class Heading:
    text: str


Block = Heading | str


@dataclass(frozen=True)
class Outline:
    title: str
    blocks: list[Block]
    unread: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    """Those that the reader opened by itself."""


def tidy_heading(text: str) -> str:
    text = " ".join(_CONTROL.sub(" ", text).translate(_LIGATURES | _NARROW).split())
    return re.sub(r"^((?:\d+\.)+)(?=[^\W\d])", r"\1 ", text)


def sections(outline: Outline) -> tuple[Section, ...]:
    parts: list[tuple[str, list[str]]] = []
    for heading, texts in _parts(list(_without_running_titles(outline))):
        if _is_bibliography(heading, texts):
            parts[-1][1].extend(filter(_is_no_reference, texts))
        else:
            parts.append((heading, texts))
    found = [Section(heading, "\n\n".join(texts).strip()) for heading, texts in parts]
    if len(found) == 1:
        return (Section("Text", found[0].text),)
    return tuple(found if found[0].text else found[1:])


def _parts(blocks: list[Block]) -> list[tuple[str, list[str]]]:
    """Paragraphs under their headings, with those supplied that open and close the references."""
    headed = any(isinstance(b, Heading) and REFERENCES.fullmatch(b.text) for b in blocks)
    parts: list[tuple[str, list[str]]] = [(FRONT_MATTER, [])]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append((tidy_heading(block.text), []))
        elif REFERENCES.fullmatch(parts[-1][0]) and APPENDIX.fullmatch(block.strip("*_ \n")):
            parts.append((block.strip("*_ \n"), []))
        elif not headed and _FIRST_REFERENCE.match(block):
            parts.append(("References", [block]))
        else:
            parts[-1][1].append(_CONTROL.sub("", block).translate(_LIGATURES))
    return parts


def _is_bibliography(heading: str, texts: list[str]) -> bool:
    if not REFERENCES.fullmatch(heading):
        return False
    # `Reference` and `References:` also label the parts of a prompt or an example.
    doubtful = heading.lower().endswith(("reference", ":"))
    text = " ".join(texts)
    return not doubtful or 100 * len(_YEAR.findall(text)) >= len(text.split())


def is_numeric(text: str) -> bool:
    """Whether it reads like the rows of a table."""
    words = text.split()
    numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words)
    return numbers >= 2 and numbers >= 0.35 * len(words)


def _is_no_reference(text: str) -> bool:
    """Tables and figures float in among the references, and an appendix may have no heading."""
    if CAPTION.match(text) or _TABLE.match(text) or ("\n" in text and is_numeric(text)):
        return True
    words = text.split()
    prose = len(words) >= 30 and sum(map(str.islower, words)) > 0.7 * len(words)
    return prose and not _YEAR.search(text) and not text.startswith("[")


def _without_running_titles(outline: Outline) -> Iterable[Block]:
    """Converters take the title, or a short form of it at the top of a page, for a heading."""
    title = tidy_heading(outline.title).lower()
    repeats = {title, *(part.strip() for part in title.split(":") if len(part.split()) >= 5)}
    for block in outline.blocks:
        text = block.text if isinstance(block, Heading) else block
        if text.strip() and (
            len(text) > 2 * len(title) or tidy_heading(text).lower() not in repeats
        ):
            yield block
