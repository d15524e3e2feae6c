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
from rubric_assets.rubric.markdown_weights import is_weighted, take_bare_weights, take_named_weight
from rubric_assets.rubric.tabular import header_strength, table_entries
from rubric_assets.rubric.validation import MAX_DEPTH

_LISTS = ("bullet_list", "ordered_list")
_BOXES = {"x": "pass", "X": "pass", " ": "fail", "": "fail", "?": "error"}
_BOX = re.compile(r"\[([ xX?]?)\]\s+")
_LOOSE_BULLET = re.compile(r"^( *)(?:[•–] *|-(?=[^\W\d]|\[))", re.MULTILINE)
_STRAY_ITEM = re.compile(r"^(?:[-*+] *)?\[[ xX]\]|\(importance: *\d\)", re.MULTILINE)
_COMMENT = re.compile(r"<!--(\{[^<]*\})-->$")


def parse_markdown(text: str, where: str) -> Parsed:
    # Nesting beyond this would be dropped in silence, so it lies past the depth that we refuse.
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * MAX_DEPTH, "html": False})
    text = _LOOSE_BULLET.sub(r"\1- ", text.replace("\xa0", " "))
    blocks = SyntaxTreeNode(parser.enable("table").disable("inline").parse(text)).children
    _refuse_stray_items(blocks, where)
    tables = [_table(block) for block in blocks if block.type == "table"]
    if tables := [table for table in tables if header_strength(table) > 1]:
        return Parsed([entry for table in tables for entry in table_entries(table, where, "line")])
    entries = list(_items_under_headings(blocks))
    every = list(_descendants(entries))
    take_bare_weights([entry for entry in every if not entry.children])
    for entry in every:
        entry.fields["text"] = _unescape(entry.fields["text"])
    if any(is_weighted(entry) for entry in every):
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


def _refuse_stray_items(blocks: list[SyntaxTreeNode], where: str) -> None:
    """A criterion that Markdown does not see as a list item must not vanish from the score."""
    for block in blocks:
        if block.type in ("paragraph", "code_block") and _STRAY_ITEM.search(_source(block)):
            raise InputError(
                f"{where}: line {_line(block)} looks like a criterion but is not in a list; "
                "start the line with `- `"
            )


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
    take_named_weight(entry)
    lists = [block for block in item.children if block.type in _LISTS]
    inherited = as_category(entry.fields["text"]) or entry.fields["category"]
    for child in (_item(each, inherited) for block in lists for each in block.children):
        name, _, value = child.fields["text"].partition(":")
        # A field may be written as an item of its own.
        if fields.field_name(name) in ("category", "id") and not is_weighted(child):
            entry.fields[fields.field_name(name)] = value.strip("*_ ")
        elif not child.fields["text"] and not child.children:
            entry.fields |= {key: child.fields[key] for key in child.fields.keys() & fields.WEIGHT}
        else:
            entry.children.append(child)
    return entry


def _descendants(entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        yield from _descendants(entry.children)


def _is_tree(every: list[Entry]) -> bool:
    return any(is_weighted(entry) and any(map(is_weighted, entry.children)) for entry in every)


def _flatten(entries: list[Entry]) -> Iterator[Entry]:
    """Without a weight of its own, an item is a heading above criteria or a detail below one."""
    for entry in entries:
        if entry.children and not is_weighted(entry):
            yield from _flatten(entry.children)
        else:
            texts = (each.fields["text"].strip() for each in _descendants([entry]))
            yield Entry(entry.place, entry.fields | {"text": "\n- ".join(texts)})
