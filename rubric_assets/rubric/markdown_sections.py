"""Markdown headings that carry weights, as the branches of a tree."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from rubric_assets.rubric import fields
from rubric_assets.rubric.fields import Entry, as_number, as_text
from rubric_assets.rubric.markdown_weights import is_weighted
from rubric_assets.rubric.outline import is_named_total


@dataclass
class Section:
    heading: Entry
    level: int
    parts: "list[Section | Entry]" = field(default_factory=list)
    prose: list[str] = field(default_factory=list)

    def entries(self) -> Iterator[Entry]:
        for part in self.parts:
            yield from part.entries() if isinstance(part, Section) else [part]

    def sections(self) -> "Iterator[Section]":
        for part in self.parts:
            if isinstance(part, Section):
                yield from (part, *part.sections())


def headings_weigh(document: Section) -> bool:
    """Not where they only state the sums of their items, or of the whole rubric."""
    count = sum(1 for _ in document.entries())
    weighted = [section for section in document.sections() if _is_branch(section)]
    parts = [s for s in weighted if not count or sum(1 for _ in s.entries()) < count]
    return any(
        not math.isclose(_weight(section.heading), sum(map(_weight, _counted(section))))
        for section in parts
    )


def as_tree(section: Section) -> list[Entry]:
    """Items with no weights share their section's equally. A section with none is a criterion."""
    nodes: list[Entry] = []
    for part in section.parts:
        if isinstance(part, Entry):
            nodes.append(part)
        elif _is_branch(part):
            heading, children = part.heading, as_tree(part)
            text = "\n".join([as_text(heading.fields["text"]), *([] if children else part.prose)])
            nodes.append(Entry(heading.place, heading.fields | {"text": text}, children))
        else:
            nodes += as_tree(part)
    return _shared(nodes) if is_weighted(section.heading) else nodes


def with_one_weight_field(entries: list[Entry]) -> list[Entry]:
    """Among siblings, points and importances are weights too."""
    for entry in entries:
        name = next((name for name in fields.WEIGHT if name in entry.fields), "weight")
        entry.fields["weight"] = entry.fields.pop(name, None)
        with_one_weight_field(entry.children)
    return entries


def _is_branch(section: Section) -> bool:
    is_total = is_named_total(section.heading) and not section.parts
    return is_weighted(section.heading) and not is_total


def _shared(nodes: list[Entry]) -> list[Entry]:
    if not any(map(is_weighted, nodes)):
        for node in nodes:
            node.fields["weight"] = 1
            _shared(node.children)
    return nodes


def _counted(section: Section) -> Iterator[Entry]:
    return (entry for entry in section.entries() if not is_named_total(entry))


def _weight(entry: Entry) -> float:
    if entry.children and not is_weighted(entry):
        return sum(map(_weight, entry.children))
    return as_number(as_text(entry.get(fields.WEIGHT)).removesuffix("%"))
