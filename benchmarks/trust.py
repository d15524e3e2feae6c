"""Do the trust figures tell an expert's rubric from worse ones, under the judge with no key?

    python -m benchmarks.trust PAPERS REPOSITORY...

PAPERS is PaperBench's papers folder. Each REPOSITORY is a folder that is named after its paper.
"""

import argparse
import asyncio
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from rubric_assets.cli.output import note, print_table
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.reading import read_paper
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.metrics.intervals import mean_interval
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import score
from rubric_assets.trust.figures import trust_figures
from rubric_assets.trust.trial import Trial, run_trial
from rubric_assets.trust.variants.deriving import derive_variants

RATING = "rating"
COLUMNS = (RATING, "original_score", "detection", "separation", "drift", "ladder", "readme_only")
EXPERT = "expert"
KEPT_SHARE = 0.1
THINNINGS = 20
GENERIC = """\
The proposed method is implemented.
The model architecture is defined in code.
The loss function or objective is implemented.
A training or fitting loop is implemented.
The optimizer and learning rate are set as in the paper.
The hyperparameters match those of the paper.
The datasets or environments are loaded.
The data is preprocessed and split for training and testing.
The baselines are implemented.
The evaluation metrics are computed.
A script runs the main experiment.
The ablation studies are implemented.
Random seeds are set.
Trained models or their outputs are saved.
Code produces the tables and figures.
The main experiment has been run.
The baselines have been run.
The experiments have been run with several seeds.
The results show that the method outperforms the baselines.
The results agree with the paper's tables and figures."""

Figures = dict[str, float | None]


def figures_of(trial: Trial) -> Figures:
    original = score(trial.rubric, {j.criterion_id: j.verdict for j in trial.original}).value
    values = {name: figure.value for name, figure in trust_figures(trial).items()}
    return {**values, "original_score": original}


def thinned(trial: Trial, seed: int) -> Trial:
    """Criteria are judged independently, so a part of the rubric needs no new judging."""
    criteria = trial.rubric.criteria
    size = round(KEPT_SHARE * len(criteria))
    kept = sorted(random.Random(seed).sample(range(len(criteria)), size))

    def part(judgments: Sequence[Judgment]) -> list[Judgment]:
        return [judgments[position] for position in kept]

    rubric = replace(trial.rubric, criteria=tuple(criteria[position] for position in kept))
    return Trial(rubric, part(trial.original), [(v, part(judged)) for v, judged in trial.variants])


def mean_figures(several: Sequence[Figures]) -> Figures:
    defined = {name: [v for f in several if (v := f[name]) is not None] for name in COLUMNS}
    return {name: fmean(values) if values else None for name, values in defined.items()}


async def rate_rubrics(paper_folder: Path, other_folder: Path, code: Path) -> dict[str, Figures]:
    paper = read_paper(paper_folder)
    variants = derive_variants(read_repository(code), paper)
    judge = Judge(JudgeOptions(), {}, open_embedder())
    generic = Rubric(tuple(Criterion(str(n), t, 3) for n, t in enumerate(GENERIC.split("\n"))))
    expert, other, checklist = [
        await run_trial(judge, rubric, variants, paper)
        for rubric in (
            read_rubric(paper_folder / "rubric.json"),
            read_rubric(other_folder / "rubric.json"),
            with_categories(generic),
        )
    ]
    tenths = [figures_of(thinned(expert, seed)) for seed in range(THINNINGS)]
    return {
        EXPERT: figures_of(expert),
        "a tenth of it": mean_figures(tenths),
        "another paper's": figures_of(other),
        "generic": figures_of(checklist),
    }


def print_summary(results: dict[str, dict[str, Figures]]) -> None:
    by_rubric: dict[str, list[Figures]] = defaultdict(list)
    for rubrics in results.values():
        for name, figures in rubrics.items():
            by_rubric[name].append(figures)
    rows = []
    for name, several in by_rubric.items():
        pairs = zip(by_rubric[EXPERT], several, strict=True)
        leads = [(expert[RATING] or 0) - (figures[RATING] or 0) for expert, figures in pairs]
        interval = mean_interval(leads)
        lead = interval and f"{fmean(leads):.2f} ({interval[0]:.2f} to {interval[1]:.2f})"
        wins = None if name == EXPERT else f"{sum(lead > 0 for lead in leads)} of {len(leads)}"
        rows.append((name, *mean_figures(several).values(), lead, wins))
    print_table(
        ("rubric", *COLUMNS, "expert's lead (95%)", "expert above"), rows, "Mean over papers"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    arguments = parser.parse_args()
    names = [code.name for code in arguments.repositories]
    results = {}
    for code, other in zip(arguments.repositories, [*names[1:], names[0]], strict=True):
        note(f"{code.name}, and the rubric of {other}")
        folders = arguments.papers / code.name, arguments.papers / other, code
        results[code.name] = asyncio.run(rate_rubrics(*folders))
    rows = [
        (paper, name, *(figures[column] for column in COLUMNS))
        for paper, rubrics in results.items()
        for name, figures in rubrics.items()
    ]
    print_table(("paper", "rubric", *COLUMNS), rows, "Similarity judge (weak baseline)")
    print_summary(results)


if __name__ == "__main__":
    main()
