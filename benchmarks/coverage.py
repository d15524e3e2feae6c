"""How often a 95% interval holds the true mean, in simulated studies of five candidates a paper."""

import click
import numpy as np
from scipy import stats

from rubric_assets.cli.output import print_table
from rubric_assets.measures.scores import pearson, spearman
from rubric_assets.metrics.intervals import ALPHA, mean_interval, share_interval
from rubric_assets.metrics.significance import permutation_p

CANDIDATES = 5


def simulate(correlation: float, papers: int, trials: int) -> dict[str, tuple[float, np.ndarray]]:
    """For each metric, its true mean and a row of per-paper values for each study."""
    generator = np.random.default_rng(2026)

    def draw(*shape: int) -> dict[str, np.ndarray]:
        theirs, noise = generator.normal(size=(2, *shape, CANDIDATES))
        ours = correlation * theirs + np.sqrt(1 - correlation**2) * noise
        return {
            "pearson": pearson(ours, theirs),
            "spearman": spearman(ours, theirs),
            "mae": np.abs(ours - theirs).mean(axis=-1),
            "same_best": 1.0 * (ours.argmax(axis=-1) == theirs.argmax(axis=-1)),
        }

    population = draw(200_000)
    return {name: (population[name].mean(), rows) for name, rows in draw(trials, papers).items()}


def coverage(truth: float, intervals: list[tuple[float, float] | None]) -> float:
    return float(
        np.mean([found is not None and found[0] <= truth <= found[1] for found in intervals])
    )


@click.command(help=__doc__)
@click.option("--papers", default=20, show_default=True)
@click.option("--trials", default=4000, show_default=True)
def main(papers: int, trials: int) -> None:
    resamples = np.random.default_rng(0).multinomial(papers, [1 / papers] * papers, 1999) / papers
    rows = []
    for correlation in (0.3, 0.6, 0.78, 0.9):
        for metric, (truth, studies) in simulate(correlation, papers, trials).items():
            ours = share_interval if metric == "same_best" else mean_interval
            percentile = np.quantile(studies @ resamples.T, [ALPHA / 2, 1 - ALPHA / 2], axis=1)
            student = stats.ttest_1samp(studies, 0, axis=1).confidence_interval()
            # Two studies drawn alike stand for two settings that are equally good.
            alarms = [permutation_p(list(row)) <= ALPHA for row in np.diff(studies, axis=0)]
            rows.append(
                (
                    str(correlation),
                    metric,
                    coverage(truth, [ours(study) for study in studies]),
                    coverage(truth, list(zip(*percentile, strict=True))),
                    coverage(truth, list(zip(*student, strict=True))),
                    float(np.mean(alarms)),
                )
            )
    headers = ["True correlation", "Metric", "Ours", "Percentile", "Student", "False alarms"]
    print_table(headers, rows, f"Coverage in {trials} studies of {papers} papers")


if __name__ == "__main__":
    main()
