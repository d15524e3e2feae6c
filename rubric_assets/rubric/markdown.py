"""Markdown checklists: a list with a weight beside each item, or a table."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from rubric_assets.errors import InputError
from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import Entry, Parsed, as_category
from rubric_assets.rubric.tabular import header_strength, table_entries
from rubric_assets.rubric.validation import MAX_DEPTH

_LISTS = ("bullet_list", "ordered_list")
_BOXES = {"x": "pass", "X": "pass", " ": "fail", "": "fail", "?": "error"}
_BOX = re.compile(r"\[([ xX?]?)\]\s+")
_COMMENT = re.compile(r"<!--(\{[^<]*\})-->$")
_NUMBER = r"[+\-−]?\d{1,20}(?:[.,]\d{1,20})?(?:e[+-]?\d+)?"
_NAME = r"(?P<name>importance|weight|points?|pts?)"
_STATED = rf"{_NAME}(?:[*_]*\s*[:=][*_\s]*(?P<value>[^\s,;|()\[\]*]+)|\s+(?P<number>{_NUMBER}))"
_COUNTED = rf"(?P<number>{_NUMBER})\s*(?P<name>points?|pts?)"
_BEFORE, _AFTER = r"(?:(?P<before>[^()\[\],;|]{1,40})[,;|]\s*)?", r"(?:[,;|](?P<after>[^()\[\]]*))?"
_BRACKETED = [rf"[*_`]*[(\[]{_BEFORE}{w}{_AFTER}[)\]][*_`]*" for w in (_STATED, _COUNTED)]
_NAMED_WEIGHTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        *(rf"{each}\.?$" for each in _BRACKETED),
        *(rf"^{each}[:\s]*" for each in _BRACKETED),
        rf"(?:[—–|;\n]|\s-)\s*[*_]*{_STATED}[*_.]*$",
        r"[*_]*\b(?P<name>importance)[*_]*:[*_\s]*(?P<value>[^\s*]+?)[*_.]*$",
    )
]
_BARE = rf"[*_`]*[(\[](?P<number>{_NUMBER})(?:/5)?[)\]][*_`]*"
_BARE_WEIGHTS = [
    re.compile(pattern)
    for pattern in (rf"^{_BARE}:?\s+", rf"^\*\*(?P<number>{_NUMBER})\*\*[\s:—–-]+", rf"\s{_BARE}$")
]
_LONGEST_MARK = 200


def parse_markdown(text: str, where: str) -> Parsed:
    # Nesting beyond this would be dropped in silence, so it lies past the depth that we refuse.
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * MAX_DEPTH, "html": False})
    tokens = parser.enable("table").disable("inline").parse(re.sub(r"(?m)^( *)• ", r"\1- ", text))
    blocks = SyntaxTreeNode(tokens).children
    tables = [_table(block) for block in blocks if block.type == "table"]
    if tables := [table for table in tables if header_strength(table) > 1]:
        return Parsed([entry for table in tables for entry in table_entries(table, where, "line")])
    entries = list(_items_under_headings(blocks))
    every = list(_descendants(entries))
    _take_bare_weights([entry for entry in every if not entry.children])
    for entry in every:
        entry.fields["text"] = _unescape(entry.fields["text"])
    if any(_is_weighted(entry) for entry in every):
        return Parsed(entries if _is_tree(every) else list(_flatten(entries)))
    listed = sum(len(entry.fields["text"]) for entry in every)
    if not every or (listed < len(text) / 5 and not any("verdict" in e.fields for e in every)):
        raise InputError(
            f"{where}: no checklist found; write each criterion as `- [ ] text (importance: 3)`"
        )
    for entry in reversed(every):  # every leaf counts the same
        entry.fields["weight"] = sum(child.fields["weight"] for child in entry.children) or 1
    return Parsed(entries)


def markdown_text(document: dict[str, Any]) -> str:
    """Our own JSON document as a list. What a reader need not see goes into a comment."""
    return "\n".join(["# Rubric", "", *_lines(document["criteria"], "")]) + "\n"


def _lines(entries: list[dict[str, Any]], indent: str) -> Iterator[str]:
    for entry in entries:
        box = {"pass": "x", "error": "?"}.get(entry.get("verdict", ""), " ")
        name = next(name for name in fields.WEIGHT if name in entry)
        mark = ", ".join(filter(None, [f"{name}: {entry[name]}", entry.get("category")]))
        hidden = {key: entry[key] for key in ("id", "category_inferred", "tags") if key in entry}
        comment = json.dumps(hidden).replace("<", "\\u003c").replace(">", "\\u003e")
        yield f"{indent}- [{box}] {_escape(entry['text'])} ({mark}) <!--{comment}-->"
        yield from _lines(entry.get("children", []), indent + "  ")


def _escape(text: str) -> str:
    """Keeps the text on one line, and keeps it from being HTML."""
    text = re.sub(r"<(?=[A-Za-z/!?])", "&lt;", re.sub(r"&(?=lt;|amp;)", "&amp;", text))
    return re.sub(r"\r\n?|\n", "<br>", text)


def _unescape(text: str) -> str:
    return text.replace("<br>", "\n").replace("&lt;", "<").replace("&amp;", "&")


def _source(block: SyntaxTreeNode) -> str:
    parts = (node.content for node in block.walk() if node.token)
    return "\n".join(parts).strip()


def _table(table: SyntaxTreeNode) -> list[tuple[int, list[Any]]]:
    rows = [node for node in table.walk() if node.type == "tr"]
    return [(_line(row), [_unescape(_source(cell)) for cell in row.children]) for row in rows]


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


def _items_under_headings(blocks: list[SyntaxTreeNode]) -> Iterator[Entry]:
    """A heading such as `Code Execution` gives its items their category."""
    headings: dict[str, str] = {}
    for block in blocks:
        if block.type == "heading":
            headings = {tag: text for tag, text in headings.items() if tag < block.tag}
            headings[block.tag] = _source(block)
        elif block.type in _LISTS:
            category = next(filter(None, map(as_category, reversed(headings.values()))), None)
            yield from (_item(item, category) for item in block.children)


def _item(item: SyntaxTreeNode, category: str | None) -> Entry:
    text = "\n".join(_source(block) for block in item.children if block.type not in _LISTS)
    found: dict[str, Any] = {"category": category}
    if box := _BOX.match(text):
        found["verdict"], text = _BOXES[box[1]], text[box.end() :]
    if comment := _COMMENT.search(text):
        with suppress(ValueError, RecursionError):
            found, text = found | json.loads(comment[1]), text[: comment.start()].rstrip()
    entry = Entry(f"line {_line(item)}", found | {"text": text})
    if mark := next(filter(None, (_search(pattern, text) for pattern in _NAMED_WEIGHTS)), None):
        _take_weight(entry, mark)
    lists = [block for block in item.children if block.type in _LISTS]
    inherited = as_category(entry.fields["text"]) or entry.fields["category"]
    for child in (_item(each, inherited) for block in lists for each in block.children):
        name, _, value = child.fields["text"].partition(":")
        if fields.field_name(name) in ("category", "id"):  # a field written as an item of its own
            entry.fields[fields.field_name(name)] = value.strip("*_ ")
        elif not child.fields["text"] and not child.children:
            entry.fields |= {key: child.fields[key] for key in child.fields.keys() & fields.WEIGHT}
        else:
            entry.children.append(child)
    return entry


def _search(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """At either end only, which bounds the time that a long text takes."""
    if pattern.pattern.startswith("^"):
        return pattern.match(text, 0, _LONGEST_MARK)
    return pattern.search(text, max(len(text) - _LONGEST_MARK, 0))


def _take_weight(entry: Entry, mark: re.Match[str]) -> None:
    parts = mark.groupdict()
    name = (parts.get("name") or "importance").lower()
    value = (parts.get("value") or parts["number"]).removesuffix("/5")
    entry.fields[name if name in fields.WEIGHT else "points"] = value
    entry.fields["text"] = mark.string[: mark.start()] + mark.string[mark.end() :]
    for part in filter(None, (parts.get("before"), parts.get("after"))):
        entry.fields["category"] = as_category(part.rpartition(":")[2]) or entry.fields["category"]


def _take_bare_weights(leaves: list[Entry]) -> None:
    """`[4]` is a weight where most items have one in that place, and else is `Equation (4)`."""
    if any(map(_is_weighted, leaves)):
        return
    for pattern in _BARE_WEIGHTS:
        marks = [(e, mark) for e in leaves if (mark := _search(pattern, e.fields["text"]))]
        if marks and 2 * len(marks) >= len(leaves):
            for entry, mark in marks:
                _take_weight(entry, mark)
            return


def _descendants(entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        yield from _descendants(entry.children)


def _is_weighted(entry: Entry) -> bool:
    return entry.get(fields.WEIGHT) is not None


def _is_tree(every: list[Entry]) -> bool:
    return any(_is_weighted(entry) and any(map(_is_weighted, entry.children)) for entry in every)


def _flatten(entries: list[Entry]) -> Iterator[Entry]:
    """Without a weight of its own, an item is a heading above criteria or a detail below one."""
    for entry in entries:
        if entry.children and not _is_weighted(entry):
            yield from _flatten(entry.children)
        else:
            texts = (each.fields["text"].strip() for each in _descendants([entry]))
            yield Entry(entry.place, entry.fields | {"text": "\n- ".join(texts)})
