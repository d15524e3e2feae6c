"""The experiments, tables and figures of a paper that no criterion covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.statements import exhibits, experiments, section_number, sentences
from rubric_assets.embedding import Embedder
from rubric_assets.rubric.categories import evidence_for
from rubric_assets.rubric.model import Criterion
from rubric_assets.trust.lint_sources import Source

_COVERING_COSINE = 0.55
_QUOTING_OVERLAP = 0.8
_LABEL = r"[A-Z]?\.?\d+(?:\.\d+)*"
_POINTER = re.compile(
    rf"(\b(?i:table|tab\.|figure|fig|section|sec\.)|§)(?i:s)?\.? *"
    rf"({_LABEL}(?:[a-z]?(?:, and|,| and| &) +{_LABEL})*)"
)


@dataclass(frozen=True)
class Gap:
    kind: Literal["experiment", "table", "figure"]
    label: str
    text: str
    """The caption, or the section's text."""


def pointers(text: str) -> set[str]:
    """The tables, figures and sections that a text names, as in "Table 2"."""
    kinds = {"t": "Table", "f": "Figure"}
    return {
        f"{kinds.get(kind[0].lower(), 'Section')} {number}"
        for kind, numbers in _POINTER.findall(text)
        for number in re.findall(_LABEL, numbers)
    }


def find_gaps(
    paper: Paper,
    criteria: Sequence[Criterion],
    sources: Sequence[Source],
    embedder: Embedder,
) -> list[Gap]:
    branches = {branch.text for criterion in criteria for branch in criterion.ancestors}
    named = set().union(*map(pointers, branches | {criterion.text for criterion in criteria}))
    # Code that could produce a result does not cover that result.
    outcomes = [i for i, c in enumerate(criteria) if evidence_for(c) in ("execution", "result")]
    for index in outcomes:
        if sources[index].overlap >= _QUOTING_OVERLAP:
            named |= pointers(sources[index].passage)
    headings = {sources[index].heading for index in outcomes}
    gaps = [
        Gap("table" if exhibit.label[0] == "T" else "figure", exhibit.label, exhibit.caption)
        for exhibit in exhibits(paper)
        if exhibit.shows_results and exhibit.label not in named
    ]
    gaps += [
        Gap("experiment", section.heading, section.text)
        for section in experiments(paper)
        if section.heading not in headings and not _is_named(section.heading, section.text, named)
    ]
    if not gaps or not outcomes:
        return gaps
    openings = embedder.embed([" ".join(sentences(gap.text)[:2]) for gap in gaps])
    closest = (openings @ embedder.embed([criteria[i].text for i in outcomes]).T).max(axis=1)
    return [gap for gap, cosine in zip(gaps, closest, strict=True) if cosine < _COVERING_COSINE]


def _is_named(heading: str, text: str, named: set[str]) -> bool:
    own = f"Section {section_number(heading)}"
    shown = {label for label in pointers(text) if not label.startswith("Section")}
    return bool(shown & named) or any(f"{label}.".startswith(f"{own}.") for label in named)
