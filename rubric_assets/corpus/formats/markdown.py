"""Markdown: plain, and as Mathpix and MinerU write it."""

import re
from collections.abc import Iterator

from rubric_assets.corpus.formats.braces import group
from rubric_assets.corpus.formats.headings import NUMBERED, REFERENCES, USUAL
from rubric_assets.corpus.formats.html import table_text
from rubric_assets.corpus.formats.outline import Block, Heading, Outline
from rubric_assets.corpus.formats.text import read_plain

_FRONT_MATTER = re.compile(r"\A---\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_ATX = re.compile(r" {0,3}#{1,6}(?:[ \t]+|(?<=##)(?=[^\W]))(\S.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*")
_BOLD = re.compile(r"(\*\*|__)([^*]{2,120})\1:?")
_COMMAND = re.compile(r"^[ \t]*\\(title|author|(?:sub){0,2}section)\*?(?=\{)", re.MULTILINE)
_LONGEST_COMMAND = 3000
# A heading that Mathpix wrote as a command, which is one even after a fence left open.
_SECTION_MARK = "#\t\t"
_TABLE = re.compile(r"(?:<html><body>)?<table\b.*</table>(?:</body></html>)?", re.DOTALL)
_IMAGE = re.compile(r"!\[([^\]\n]{0,2000})\]\([^)\s]*(?: \"[^\"\n]*\")?\)")


def read_markdown(source: str) -> Outline:
    title, source = _front_matter(source.lstrip())
    stated, source = _plain_markdown(source)
    blocks = list(_blocks(source))
    headings = [block for block in blocks if isinstance(block, Heading)]
    if all(REFERENCES.fullmatch(heading.text) for heading in headings):
        plain = read_plain(re.sub(r"(?m)^#+\s+(?=(?i:references))", "", source))
        return Outline(title or stated or plain.title, plain.blocks)
    return Outline(title or stated or _title(blocks, headings[0].text), blocks)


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


def _plain_markdown(source: str) -> tuple[str, str]:
    """The title that a command states; and the text without commands or links to pictures."""
    titles, parts, done = [], [], 0
    while match := _COMMAND.search(source, done):
        window = source[match.end() : match.end() + _LONGEST_COMMAND]
        content, length = group(window if match[1] == "author" else window.split("\n\n")[0], 0)
        name = " ".join(content.replace("\\\\", " ").replace("\\&", "&").split())
        parts.append(source[done : match.start()])
        if match[1] == "title":
            titles.append(name)
        else:
            parts.append(name if match[1] == "author" else f"\n{_SECTION_MARK}{name}\n")
        done = match.end() + length
    source = "".join(parts) + source[done:]
    source = source.replace("\\begin{abstract}", "\n# Abstract\n").replace("\\end{abstract}", "")
    return next(iter(titles), ""), _IMAGE.sub(r"\1", source)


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
        if line.startswith(_SECTION_MARK):
            fence = ""
        elif match and not fence:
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
    if _TABLE.fullmatch(text):
        return table_text(text)
    bold = _BOLD.fullmatch(text)
    # Word processors export a heading as a line in bold.
    if bold and (USUAL.fullmatch(bold[2]) or (NUMBERED.fullmatch(bold[2]) and bold[2][:2] != "A ")):
        return Heading(bold[2])
    return Heading(text) if REFERENCES.fullmatch(text) and text[-1] not in ".:" else text
