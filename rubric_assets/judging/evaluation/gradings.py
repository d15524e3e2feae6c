"""Labelled gradings in JudgeEval's layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rubric_assets.corpus.names import bare_name, visible
from rubric_assets.errors import InputError
from rubric_assets.judging.options import EvaluationOptions
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.rubric.categories import nearest_built_in
from rubric_assets.rubric.model import Rubric, Verdict
from rubric_assets.warehouse.tables.evaluated import JudgeLabelRow

_LABELS = "grading/expected_result.json"


@dataclass(frozen=True)
class Grading:
    paper: str
    name: str
    labels: Path
    """A graded tree."""
    submission: Path | None
    """None when it was not found: JudgeEval does not ship all of its submissions."""


def find_gradings(options: EvaluationOptions) -> list[Grading]:
    """Reads no content."""
    gradings = []
    for labels in sorted(options.path.glob(f"*/*/{_LABELS}")):
        folder = labels.parents[1]
        paper, name = folder.parent.name, folder.name
        places = [options.submissions / paper / name] if options.submissions else []
        found = (
            entry
            for place in (*places, folder)
            if place.is_dir()
            for entry in visible(place)
            if bare_name(entry).lower() == "submission"
        )
        gradings.append(Grading(paper, name, labels, next(found, None)))
    if not gradings:
        raise InputError(f"{options.path}: no <paper>/<n>/{_LABELS} lies in this folder")
    if not any(grading.submission for grading in gradings):
        raise InputError(
            f"{options.submissions or options.path}: no grading has its submission. "
            f"Put it at {gradings[0].paper}/{gradings[0].name}/submission, or submission.tar"
        )
    return gradings


def label_rows(
    grading: Grading, rubric: Rubric, labels: Mapping[str, Verdict], judgments: Sequence[Judgment]
) -> list[JudgeLabelRow]:
    """A row for each criterion of `rubric` whose label is valid."""
    return [
        JudgeLabelRow(
            labels="gradings",
            paper=grading.paper,
            submission=grading.name,
            criterion_id=criterion.id,
            text=criterion.text,
            category=nearest_built_in(criterion),
            label=labels[criterion.id],
            verdict=judgment.verdict,
            reasoning=judgment.reasoning,
            call_ids=list(judgment.call_ids),
        )
        for criterion, judgment in zip(rubric.criteria, judgments, strict=True)
        if labels.get(criterion.id) in ("pass", "fail")
    ]
