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
from rubric_assets.rubric.fields import Account, Entry, Parsed, as_category
from rubric_assets.rubric.markdown_sections import (
    Section,
    as_tree,
    headings_weigh,
    with_one_weight_field,
)
from rubric_assets.rubric.markdown_weights import (
    doubt_unweighted,
    is_weighted,
    take_bare_weights,
    take_loose_weights,
    take_named_weight,
    take_weight_below,
)
from rubric_assets.rubric.outline import is_named_total
from rubric_assets.rubric.tabular import header_strength, table_entries
from rubric_assets.rubric.validation import MAX_DEPTH

_LISTS = ("bullet_list", "ordered_list")
_BOXES = {"x": "pass", "X": "pass", " ": "fail", "": "fail", "?": "error"}
_BOX = re.compile(r"\[([ xX?]?)\]\s+")
_LOOSE_BULLET = re.compile(r"^( *)(?:[•–] *|-(?=[^\W\d]|\[))", re.MULTILINE)
_STRAY_ITEM = re.compile(r"^(?:[-*+] *)?\[[ xX]\]|\(importance: *\d\)", re.MULTILINE)
_BOLD_LINE = re.compile(r"\*\*[^*\n]+\*\*[^*\n]{0,30}")
_QUOTED_FIELDS = (*fields.NOTE_WORDS[1:], "finding", "reasoning", "citations")
_QUOTED_FIELD = re.compile(rf"({'|'.join(_QUOTED_FIELDS)}): ?(.*)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(\{[^<]*\})-->$")


def parse_markdown(text: str, where: str) -> Parsed:
    # Nesting beyond this would be dropped in silence, so it lies past the depth that we refuse.
    parser = MarkdownIt("commonmark", {"maxNesting": 4 * MAX_DEPTH, "html": False})
    text = _LOOSE_BULLET.sub(r"\1- ", text.replace("\xa0", " "))
    blocks = SyntaxTreeNode(parser.enable("table").disable("inline").parse(text)).children
    _refuse_stray_items(blocks, where)
    account = Account()
    has_tables = any(_is_criteria_table(block) for block in blocks)
    document = _sections(blocks, has_tables, account, where)
    notes = tuple(_take_notes(document))
    headings = [section.heading for section in document.sections()]
    for section in (document, *document.sections()):
        take_loose_weights([part.heading for part in section.parts if isinstance(part, Section)])
    entries = list(document.entries())
    every = list(_descendants(entries))
    if not has_tables:
        _take_weights(entries, every)
    if headings_weigh(document):
        entries = with_one_weight_field(as_tree(document))
    elif not has_tables and any(is_weighted(entry) for entry in every):
        entries = entries if _is_tree(every) else list(_flatten(entries))
    elif not has_tables:
        _weigh_equally(every, text, where)
        doubt_unweighted([entry for entry in every if not entry.children], account, where)
        doubt_unweighted([h for h in headings if not is_weighted(h)], account, where)
        doubt_unweighted([*_introductions(document)], account, where, may_refuse=False)
        account.sources["weight"] = []
    return Parsed(entries, notes=notes, account=account)


def _introductions(document: Section) -> Iterator[Entry]:
    """The prose of sections that share the criteria, which may say what each is worth."""
    sections = [s for s in document.sections() if any(isinstance(p, Entry) for p in s.parts)]
    for section in sections if len(sections) > 1 else ():
        yield Entry(f"below {section.heading.place}", {"text": " ".join(section.prose)})


def _take_weights(entries: list[Entry], every: list[Entry]) -> None:
    leaves = [entry for entry in every if not entry.children]
    # Below an item that names its weight, `Grid: 100 points` is a detail.
    for siblings in (entries, *(entry.children for entry in every if not is_weighted(entry))):
        take_loose_weights(siblings)
    take_bare_weights(leaves)
    for entry in every:
        entry.fields["text"] = _unescape(entry.fields["text"])


def _weigh_equally(every: list[Entry], text: str, where: str) -> None:
    listed = sum(len(entry.fields["text"]) for entry in every)
    if not every or (listed < len(text) / 5 and not any("verdict" in e.fields for e in every)):
        raise InputError(
            f"{where}: no checklist found; write each criterion as `- [ ] text (importance: 3)`"
        )
    for entry in reversed(every):  # every leaf counts the same
        entry.fields["weight"] = sum(child.fields["weight"] for child in entry.children) or 1


def _take_notes(document: Section) -> Iterator[Entry]:
    for section in (document, *document.sections()):
        notes = [p for p in section.parts if isinstance(p, Entry) and "note_kind" in p.fields]
        section.parts = [part for part in section.parts if all(part is not n for n in notes)]
        for note in notes:
            text = note.fields["text"].removeprefix(f"{note.fields['note_kind']}:")
            yield Entry(note.place, note.fields | {"text": _unescape(text)})


def markdown_text(document: dict[str, Any]) -> str:
    """Our own JSON document as a list. What a reader need not see goes into a comment."""
    lines = ["# Rubric", "", *_lines(document["criteria"], "")]
    if "notes" in document:
        lines += ["", "## Notes, which are not graded", ""]
    for note in document.get("notes", ()):
        comment = json.dumps({"note_kind": note["kind"]})
        lines.append(f"- {note['kind']}: {_escape(note['text'])} <!--{comment}-->")
        lines += _quoted(note, "")
    return "\n".join(lines) + "\n"


def _quoted(entry: dict[str, Any], indent: str) -> Iterator[str]:
    for name in _QUOTED_FIELDS:
        if name in entry:
            yield f"{indent}  > {name.capitalize()}: {_escape(entry[name])}  "


def _lines(entries: list[dict[str, Any]], indent: str) -> Iterator[str]:
    for entry in entries:
        box = {"pass": "x", "error": "?"}.get(entry.get("verdict", ""), " ")
        name = next(name for name in fields.WEIGHT if name in entry)
        # An own category's name could hold anything, and so is no part of the mark.
        own = ("category", fields.EVIDENCE) if fields.EVIDENCE in entry else ()
        mark = ", ".join(
            filter(None, [f"{name}: {entry[name]}", "" if own else entry.get("category")])
        )
        keys = ("id", *own, "category_inferred", "tags")
        hidden = {key: entry[key] for key in keys if key in entry}
        comment = json.dumps(hidden).replace("<", "\\u003c").replace(">", "\\u003e")
        yield f"{indent}- [{box}] {_escape(entry['text'])} ({mark}) <!--{comment}-->"
        yield from _quoted(entry, indent)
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


def _is_criteria_table(block: SyntaxTreeNode) -> bool:
    return block.type == "table" and header_strength(_table(block)) > 1


def _sections(
    blocks: list[SyntaxTreeNode], has_tables: bool, account: Account, where: str
) -> Section:
    """A heading such as `Code Execution` gives the items of its lists their category."""
    path = [Section(Entry("", {"text": "", "category": None}), 0)]
    for block in blocks:
        place = f"line {_line(block)}"
        if section := _section(block):
            while path[-1].level >= section.level:
                path.pop()
            path[-1].parts.append(section)
            path.append(section)
        elif _is_criteria_table(block):
            path[-1].parts += table_entries(_table(block), where, account, "line")
        elif block.type in _LISTS and not has_tables:
            above = [s.heading.fields["text"] for s in reversed(path) if s.level < 7]
            category = next(filter(None, map(as_category, above)), None)
            path[-1].parts += [_item(item, category, above) for item in block.children]
        elif block.type in (*_LISTS, "table"):
            reason = "a list beside the table" if has_tables else "a table with no criteria"
            account.leave_out(place, _source(block).partition("\n")[0], reason)
        elif (
            len(path) == 1
            or path[-1].parts
            or not take_weight_below(path[-1].heading, _source(block))
        ):
            path[-1].prose.append(_source(block))
    return path[0]


def _section(block: SyntaxTreeNode) -> Section | None:
    """A line in bold heads a section too."""
    is_bold = block.type == "paragraph" and _BOLD_LINE.fullmatch(_source(block))
    if block.type != "heading" and not is_bold:
        return None
    text = _source(block).replace("**", "")
    heading = Entry(f"line {_line(block)}", {"text": text, "category": None})
    take_named_weight(heading)
    if is_bold:
        take_loose_weights([heading])
        return Section(heading, 7) if is_weighted(heading) and not is_named_total(heading) else None
    return Section(heading, int(block.tag[1]))


def _quoted_fields(block: SyntaxTreeNode) -> dict[str, str]:
    """What `_quoted` wrote."""
    lines = _source(block).split("\n") if block.type == "blockquote" else []
    marks = [_QUOTED_FIELD.fullmatch(line.strip()) for line in lines]
    return {mark[1].lower(): _unescape(mark[2]) for mark in marks if mark and all(marks)}


def _item(item: SyntaxTreeNode, category: str | None, above: list[str]) -> Entry:
    found: dict[str, Any] = {"category": category, fields.HEADINGS: above}
    texts = []
    for block in (block for block in item.children if block.type not in _LISTS):
        found |= (quoted := _quoted_fields(block))
        texts += [] if quoted else [_source(block)]
    text = "\n".join(texts)
    if box := _BOX.match(text):
        found["verdict"], text = _BOXES[box[1]], text[box.end() :]
    if comment := _COMMENT.search(text):
        with suppress(ValueError, RecursionError):
            found, text = found | json.loads(comment[1]), text[: comment.start()].rstrip()
    entry = Entry(f"line {_line(item)}", found | {"text": text})
    if "note_kind" not in found:
        take_named_weight(entry)
    lists = [block for block in item.children if block.type in _LISTS]
    inherited = as_category(entry.fields["text"]) or entry.fields["category"]
    above = [entry.fields["text"], *above]
    for child in (_item(each, inherited, above) for block in lists for each in block.children):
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
