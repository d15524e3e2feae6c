"""The refined setting: another setting's rubric, repaired from the paper alone."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.statements import Statement, results_share, sentences, statements
from rubric_assets.embedding import Embedder
from rubric_assets.generation.checklist import Written
from rubric_assets.generation.example import as_example
from rubric_assets.generation.merging import merged
from rubric_assets.generation.prompting import Brief, told_unread
from rubric_assets.generation.revision import revise, reworded
from rubric_assets.llm.interface import Answer, Model
from rubric_assets.rubric.categories import evidence_for
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.own_categories import OwnCategories, sorted_into
from rubric_assets.trust.lint import lint
from rubric_assets.trust.lint_coverage import Gap, pointers

# A criterion is from somewhere else when it is far from the paper in words and in meaning.
_LEAST_SIMILARITY = 0.3
_LEAST_OVERLAP = 0.3
_SAID_ALREADY = 0.8
# Lower than the floor's bar, which would leave few findings to add to the floor's rubric.
_LEAST_SALIENCE = -1
# The share of criteria at or below each importance.
_SPREAD = {1: 0.1, 2: 0.35, 3: 0.65, 4: 0.9, 5: math.inf}
_TILTS = (0, 0.05, 0.1, 0.15, 0.2)


async def refine(
    paper: Paper,
    rubric: Rubric,
    model: Model | None,
    embedder: Embedder,
    *,
    repeat: int = 0,
    spec_version: int = 1,
    categories: OwnCategories = (),
) -> Written:
    """A model revises the draft; rules then see to it that each repair is made."""
    draft = Written(as_example(rubric, len(rubric.criteria)))
    if model and not model.config.stepwise:
        brief = Brief(
            paper, repeat=repeat, unread=told_unread(paper, spec_version), categories=categories
        )
        draft = await revise(brief, draft.rubric, model, embedder)
    kept = merged(_supported(paper, draft.rubric, embedder), embedder)
    added = Answer(_missed_results(paper, kept, embedder))
    if model and model.config.stepwise:
        added = await reworded(paper, added.value, model, repeat)
    by_text = {c.text: c for c in [*kept, *added.value] or draft.rubric.criteria}
    criteria = _weighed(list(by_text.values()), paper, embedder)
    numbered = tuple(replace(c, id=f"c{n}") for n, c in enumerate(criteria, start=1))
    return Written(
        sorted_into(Rubric(numbered), categories),
        (),
        draft.by_passages,
        draft.call_ids + added.call_ids,
    )


def _supported(paper: Paper, rubric: Rubric, embedder: Embedder) -> list[Criterion]:
    result = lint(paper, rubric, embedder)
    faults = ("unsupported_number", "unverifiable", "repeated")
    dropped = {finding.criterion_id for finding in result.findings if finding.kind in faults}
    for criterion in rubric.criteria:
        source = result.sources[criterion.id]
        if source.overlap < _LEAST_OVERLAP:
            own, passage, title = embedder.embed([criterion.text, source.passage, paper.title])
            if max(own @ passage, own @ title) < _LEAST_SIMILARITY:
                dropped.add(criterion.id)
    return [criterion for criterion in rubric.criteria if criterion.id not in dropped]


def _missed_results(paper: Paper, kept: Sequence[Criterion], embedder: Embedder) -> list[Criterion]:
    """What nothing covers, then further findings until results have their share of criteria."""
    findings = [
        s
        for s in statements(paper)
        if s.category == "Result Analysis" and s.salience > _LEAST_SALIENCE
    ]
    findings.sort(key=lambda statement: -statement.salience)
    outcomes = [criterion.text for criterion in kept if _is_result(criterion)]
    gaps = lint(paper, Rubric(tuple(kept)), embedder).gaps if kept else []
    added = list(dict.fromkeys(_covering(gap, findings) for gap in gaps))
    share = results_share(paper)
    for finding in findings:
        if len(outcomes) + len(added) >= share * max(1, len(kept) + len(added)):
            break
        text = _reproducing(finding)
        vectors = embedder.embed([text, *outcomes, *added])
        said = any(finding.text in other for other in (*outcomes, *added))
        if not said and not (vectors[1:] @ vectors[0] >= _SAID_ALREADY).any():
            added.append(text)
    return [Criterion(f"new{n}", text, 4, "Result Analysis") for n, text in enumerate(added)]


def _reproducing(finding: Statement) -> str:
    return f"The results agree with this finding: {finding.text}"


def _covering(gap: Gap, findings: Sequence[Statement]) -> str:
    for finding in findings:
        if gap.label == finding.heading or gap.label in pointers(finding.text):
            return _reproducing(finding)
    if gap.kind == "experiment":
        return f'The results agree with those of the section "{gap.label}".'
    return f"The results agree with {gap.label}: {' '.join(sentences(gap.text)[:2])}"


def _weighed(criteria: Sequence[Criterion], paper: Paper, embedder: Embedder) -> list[Criterion]:
    """Importance by rank, tilted towards results as little as gives them their share."""
    places, share = _places(criteria, paper, embedder), results_share(paper)
    for tilt in _TILTS:
        weighed = [
            replace(c, weight=_importance(place + (tilt if _is_result(c) else -tilt)))
            for c, place in zip(criteria, places, strict=True)
        ]
        if sum(c.weight for c in weighed if _is_result(c)) >= share * sum(
            c.weight for c in weighed
        ):
            break
    return weighed


def _is_result(criterion: Criterion) -> bool:
    return evidence_for(criterion) == "result"


def _importance(place: float) -> int:
    return next(level for level, upto in _SPREAD.items() if place <= upto)


def _places(criteria: Sequence[Criterion], paper: Paper, embedder: Embedder) -> list[float]:
    """Each criterion's rank in its category, from 0 to 1.

    The writer's order stands; among equals, what is nearer the paper's main claim comes higher.
    """
    claim = " ".join([paper.title, *(s.text for s in statements(paper) if s.role == "summary")])
    vectors = embedder.embed([claim, *(criterion.text for criterion in criteria)])
    nearness = vectors[1:] @ vectors[0]
    places = [0.0] * len(criteria)
    for category in {criterion.category for criterion in criteria}:
        ranked = sorted(
            (i for i, criterion in enumerate(criteria) if criterion.category == category),
            key=lambda i: (criteria[i].weight, round(float(nearness[i]), 4)),
        )
        for rank, index in enumerate(ranked):
            places[index] = (rank + 0.5) / len(ranked)
    return places
