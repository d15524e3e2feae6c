"""Markdown: plain, and as Mathpix and MinerU write it."""

import re
from collections.abc import Iterator

from rubric_assets.corpus.formats.headings import NUMBERED, REFERENCES, USUAL
from rubric_assets.corpus.formats.outline import Block, Heading, Outline
from rubric_assets.corpus.formats.text import read_plain

_FRONT_MATTER = re.compile(r"\A---\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_ATX = re.compile(r" {0,3}#{1,6}(?:[ \t]+|(?<=##)(?=[^\W]))(\S.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*")
_BOLD = re.compile(r"(\*\*|__)([^*]{2,120})\1:?")
_COMMAND = re.compile(
    r"^[ \t]*\\(title|author|(?:sub){0,2}section)\*?\{((?:.*\n){0,12}?.*?)\}[ \t]*$", re.MULTILINE
)
_IMAGE = re.compile(r"!\[([^\]\n]{0,2000})\]\([^)\s]*(?: \"[^\"\n]*\")?\)")


def read_markdown(source: str) -> Outline:
    title, source = _front_matter(source.lstrip())
    titles = [match[2] for match in _COMMAND.finditer(source) if match[1] == "title"]
    blocks = list(_blocks(_plain_markdown(source)))
    headings = [block for block in blocks if isinstance(block, Heading)]
    if not any(not REFERENCES.fullmatch(heading.text) for heading in headings):
        plain = read_plain(_plain_markdown(source))
        return Outline(title or next(iter(titles), plain.title), plain.blocks)
    title = title or next(iter(titles), "") or _title(blocks, headings[0].text)
    return Outline(title, blocks)


def _front_matter(source: str) -> tuple[str, str]:
    match = _FRONT_MATTER.match(source)
    if not match:
        return "", source
    title = re.search(r"(?im)^title:[ \t]*(\S.+)", match[1])
    return title[1].strip().strip("\"'") if title else "", source[match.end() :]


def _title(blocks: list[Block], first_heading: str) -> str:
    numbered = re.match(r"(?:1|I)\.?\s", first_heading)
    if not numbered and not USUAL.fullmatch(first_heading):
        return first_heading
    return blocks[0].partition("\n")[0].strip("*_ ")[:300] if isinstance(blocks[0], str) else ""


def _plain_markdown(source: str) -> str:
    """Without Mathpix's commands and links to pictures."""

    def command(match: re.Match[str]) -> str:
        if match[1] == "title":
            return ""
        name = " ".join(match[2].replace("\\\\", " ").replace("\\&", "&").split())
        return name if match[1] == "author" else f"\n# {name}\n"

    source = _COMMAND.sub(command, source)
    source = source.replace("\\begin{abstract}", "\n# Abstract\n").replace("\\end{abstract}", "")
    return _IMAGE.sub(r"\1", source)


def _blocks(source: str) -> Iterator[Block]:
    lines = source.split("\n")
    fenced = _fenced(lines)
    paragraph: list[str] = []
    for number, line in enumerate([*lines, ""]):
        heading = _ATX.match(line)
        if number in fenced:
            paragraph.append(line)
        elif len(paragraph) == 1 and _UNDERLINE.fullmatch(line) and "|" not in paragraph[0]:
            yield _heading(paragraph.pop())
        elif heading or not line.strip():
            if paragraph:
                yield _paragraph("\n".join(paragraph))
            paragraph = []
            if heading:
                yield _heading(heading[1])
        else:
            paragraph.append(line.rstrip())


def _fenced(lines: list[str]) -> set[int]:
    """The lines of code blocks. OCR loses closing fences; such a block is not one."""
    inside: set[int] = set()
    start, fence = 0, ""
    for number, line in enumerate(lines):
        match = _FENCE.match(line)
        if match and not fence:
            start, fence = number, match[1]
        elif match and match[1].startswith(fence):
            if not line[match.end() :].strip():
                inside.update(range(start, number + 1))
                fence = ""
            elif match[1] == fence:
                start = number
    return inside


def _heading(text: str) -> Heading:
    text = re.sub(r"\{#[\w:.-]+\}$|(?<= )#+$", "", text.strip())
    text = re.sub(r"</?(?:span|a|b|strong)\b[^<>]*>|\*\*|__", "", text)
    return Heading(text.replace("\\.", ".").strip())


def _paragraph(text: str) -> Block:
    """Word processors export a heading as a line in bold."""
    bold = _BOLD.fullmatch(text)
    if bold and (USUAL.fullmatch(bold[2]) or (NUMBERED.fullmatch(bold[2]) and bold[2][:2] != "A ")):
        return Heading(bold[2])
    return Heading(text) if REFERENCES.fullmatch(text) and text[-1] not in ".:" else text
