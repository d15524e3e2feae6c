"""The similarity judge against people, with its threshold chosen on the other submission."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.graded_submissions import Submission, graded_submissions, parse_locations
from rubric_assets.cli.output import print_table
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.evaluation.agreement import Figure, agreement
from rubric_assets.judging.evidence.gathering import queries_for
from rubric_assets.judging.evidence.search import Search
from rubric_assets.judging.similarity import LABEL, best_matches
from rubric_assets.rubric.reading import read_graded

_THRESHOLDS = np.arange(20, 71) / 100


@dataclass(frozen=True)
class Leaves:
    passed: np.ndarray
    cosines: np.ndarray
    categories: np.ndarray

    def best_threshold(self) -> float:
        f1 = [f1_score(self.passed, self.cosines >= t, average="macro") for t in _THRESHOLDS]
        return float(_THRESHOLDS[np.argmax(f1)])


def _leaves(submission: Submission) -> Leaves:
    rubric, labels = read_graded(submission.grading)
    search = Search(submission.repository, open_embedder())
    matches = best_matches(search, queries_for(rubric, submission.repository))
    return Leaves(
        np.array([labels[criterion.id] == "pass" for criterion in rubric.criteria]),
        np.array([match.cosine if match else -1 for match in matches]),
        np.array([criterion.category for criterion in rubric.criteria]),
    )


def _shown(figure: Figure) -> str:
    return (
        "–"
        if figure.value is None
        else f"{figure.value:.2f} ({figure.low:.2f} to {figure.high:.2f})"
    )


def _row(leaves: Leaves, category: str, threshold: float) -> tuple[object, ...]:
    chosen = (leaves.categories == category) | (category == "Overall")
    passed, cosines = leaves.passed[chosen], leaves.cosines[chosen]
    figures = agreement(zip(passed, cosines >= threshold, strict=True))
    always = agreement((label, True) for label in passed)["f1"].value
    auroc = roc_auc_score(passed, cosines) if len(set(passed)) == 2 else None
    return category, len(passed), passed.sum(), *map(_shown, figures.values()), always, auroc


def main() -> None:
    graded = {s.name: _leaves(s) for s in graded_submissions(parse_locations(__doc__))}
    headers = (
        "kind",
        "leaves",
        "passed",
        "accuracy",
        "macro F1",
        "kappa",
        "always-pass F1",
        "AUROC",
    )
    for measured, other in zip(graded, reversed(graded), strict=True):
        threshold = graded[other].best_threshold()
        kinds = ["Overall", *sorted(set(graded[measured].categories))]
        rows = [_row(graded[measured], kind, threshold) for kind in kinds]
        print_table(headers, rows, f"{LABEL} on {measured}; {threshold:.2f} chosen on {other}")


if __name__ == "__main__":
    main()
