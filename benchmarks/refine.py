"""What refining does to the floor's rubrics, and what lint says of the experts' own.

python -m benchmarks.refine PAPERBENCH_PAPERS
"""

import asyncio
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np
from scipy.stats import pearsonr, wilcoxon

from rubric_assets.cli.output import print_table
from rubric_assets.corpus.discovery import find_papers
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.embedding import Embedder, open_embedder
from rubric_assets.generation.extract import extract
from rubric_assets.generation.refine import refine
from rubric_assets.measures import measure
from rubric_assets.measures.semantic import Matching
from rubric_assets.metrics.options import STUDY_THRESHOLD
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import shares
from rubric_assets.trust.lint import lint

RESULTS = "weight on results"


def weight_on(rubric: Rubric, category: str) -> float:
    share = shares(rubric)
    return sum(share[c.id] for c in rubric.criteria if c.category == category)


def figures(
    paper: Paper, rubric: Rubric, reference: Rubric, embedder: Embedder
) -> dict[str, float]:
    matched = measure("cosines", Matching(rubric, reference, embedder).overlap(STUDY_THRESHOLD))
    results = weight_on(rubric, "Result Analysis")
    return {
        "criteria": len(rubric.criteria),
        "share at importance 4 or 5": mean(c.weight >= 4 for c in rubric.criteria),
        "weight on code": weight_on(rubric, "Code Development"),
        RESULTS: results,
        "its distance from the reference's": abs(results - weight_on(reference, "Result Analysis")),
        "lint findings": len(lint(paper, rubric, embedder).findings),
        **{name: matched[name] for name in ("precision", "recall", "f1", "weighted_recall")},
    }


def main(folder: Path) -> None:
    embedder = open_embedder()
    before, after, expert_results = [], [], []
    findings: Counter[str] = Counter()
    leaves = 0
    for source in find_papers(folder):
        if source.reference is None:
            continue
        paper, reference = read_paper(source.path), read_rubric(source.reference)
        floor = extract(paper)
        refined = asyncio.run(refine(paper, floor, None, embedder)).rubric
        before.append(figures(paper, floor, reference, embedder))
        after.append(figures(paper, refined, reference, embedder))
        expert_results.append(weight_on(reference, "Result Analysis"))
        findings.update(finding.kind for finding in lint(paper, reference, embedder).findings)
        leaves += len(reference.criteria)
    rows = []
    for name in before[0]:
        old, new = (np.array([each[name] for each in side], float) for side in (before, after))
        rows.append(
            (
                name,
                old.mean(),
                new.mean(),
                int((new > old).sum()),
                int((new < old).sum()),
                wilcoxon(old, new).pvalue,
            )
        )
    followed = [
        pearsonr([each[RESULTS] for each in side], expert_results).statistic
        for side in (before, after)
    ]
    rows.append(("Pearson of that weight with the reference's", *followed, None, None, None))
    print_table(
        ["Mean", "extract", "refined", "Up", "Down", "Wilcoxon p"], rows, f"{len(before)} papers"
    )
    print_table(
        ["Finding", "Count"], sorted(findings.items()), f"Lint on {leaves} reference leaves"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
