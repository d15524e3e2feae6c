"""How often the inferred kind of a criterion is the one that its rubric states.

python -m benchmarks.categories PAPERBENCH_PAPERS NLPCC_PAPERS
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import get_args

from rubric_assets.cli.output import print_table
from rubric_assets.rubric.categories import infer_category
from rubric_assets.rubric.model import Category
from rubric_assets.rubric.reading import read_rubric

KINDS = get_args(Category)


def figures(paths: list[Path]) -> list[object]:
    """Means over papers, so that one paper's thousand near-copies do not decide them."""
    papers = [
        [(c.category, infer_category(c.text)) for c in criteria if not c.category_inferred]
        for criteria in (read_rubric(path).criteria for path in paths)
    ]
    recalls = [
        mean(
            mean(guess == kind for stated, guess in pairs if stated == kind)
            for pairs in papers
            if any(stated == kind for stated, _ in pairs)
        )
        for kind in KINDS
    ]
    accuracy = mean(mean(stated == guess for stated, guess in pairs) for pairs in papers)
    always_code = mean(mean(stated == KINDS[0] for stated, _ in pairs) for pairs in papers)
    return [len(papers), sum(map(len, papers)), *map(float, (accuracy, always_code, *recalls))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paperbench", type=Path, help="holds <paper>/rubric.json")
    parser.add_argument("nlpcc", type=Path, help="holds <domain>/<paper>/rubrics.json")
    folders = parser.parse_args()
    trees = sorted(folders.paperbench.glob("*/rubric.json"))
    groups = {
        "PaperBench, used to write the cues": trees[::2],
        "PaperBench, unseen": trees[1::2],
        "NLPCC, unseen": sorted(folders.nlpcc.glob("*/*/rubrics.json")),
    }
    print_table(
        [
            "Rubrics",
            "Papers",
            "Criteria",
            "Accuracy",
            "Always code",
            *(f"Recall: {k}" for k in KINDS),
        ],
        ([name, *figures(paths)] for name, paths in groups.items()),
    )


if __name__ == "__main__":
    main()
