"""What twenty single changes cost, in distinct requests, as a multiple of one judging.

    python -m benchmarks.variant_calls PAPERS REPOSITORY...

PAPERS is PaperBench's papers folder. Each REPOSITORY is a folder that is named after its paper.
"""

import argparse
import asyncio
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rubric_assets.cli.output import print_table
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.embedding import open_embedder
from rubric_assets.files import digest
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.llm.config import ModelConfig
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.trust.rejudging import Rejudging, plan_rejudging
from rubric_assets.trust.trial import run_trial
from rubric_assets.trust.variants.deriving import README_ONLY, Variants, derive_variants


def measure(paper_folder: Path, code: Path) -> list[object]:
    paper, rubric = read_paper(paper_folder), read_rubric(paper_folder / "rubric.json")
    original = read_repository(code)
    variants = derive_variants(original, paper)
    # Planning reads a model's configuration and never calls it.
    models: Any = {"any": SimpleNamespace(config=ModelConfig(model="any"))}
    judge = Judge(JudgeOptions(model="any", evidence="passages"), models, open_embedder())

    def requests(plans: Iterable[Rejudging]) -> set[str]:
        return {
            digest(call.request.messages)
            for plan in plans
            for call in judge.planned_calls(
                plan.asked, plan.variant.of(original), paper, base=original
            )
        }

    once = {digest(call.request.messages) for call in judge.planned_calls(rubric, original, paper)}
    capped, exact = (plan_rejudging(judge, rubric, variants, paper, exact=e) for e in (False, True))
    costs = [
        len(requests(plan for plan in plans if bool(plan.variant.rung) == rungs) - once) / len(once)
        for plans, rungs in ((capped, False), (exact, False), (exact, True))
    ]
    return [code.name, len(once), *costs, *turned_verdicts(rubric, variants, paper, capped)]


def turned_verdicts(
    rubric: Rubric, variants: Variants, paper: Paper, plans: list[Rejudging]
) -> list[str]:
    """What the allowance would hide from the similarity judge, which can afford to ask all."""
    similarity = Judge(JudgeOptions(), {}, open_embedder())
    trial = asyncio.run(run_trial(similarity, rubric, variants, paper))
    turned = [
        (set(trial.compare(judged).worse), {criterion.id for criterion in plan.asked.criteria})
        for plan, (variant, judged) in zip(plans, trial.variants, strict=True)
        if variant.role == "harmful" and variant.kind != README_ONLY
    ]
    return [
        f"{sum(size(worse & asked) for worse, asked in turned)} of "
        f"{sum(size(worse) for worse, _ in turned)}"
        for size in (len, bool)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    arguments = parser.parse_args()
    print_table(
        (
            *("repository", "one judging", "single changes", "if exact", "ladder"),
            *("turned verdicts asked", "noticed changes kept"),
        ),
        [measure(arguments.papers / code.name, code) for code in arguments.repositories],
    )


if __name__ == "__main__":
    main()
