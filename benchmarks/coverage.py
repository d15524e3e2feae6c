"""Coverage and width of 95% intervals, in simulated studies of five candidates a paper."""

from itertools import product

import click
import numpy as np
from scipy import stats

from rubric_assets.cli.output import print_table
from rubric_assets.measures.scores import pearson, spearman
from rubric_assets.metrics.intervals import ALPHA, mean_interval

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
        }

    population = draw(200_000)
    return {name: (population[name].mean(), rows) for name, rows in draw(trials, papers).items()}


def intervals(studies: np.ndarray) -> dict[str, np.ndarray]:
    """For each method, the lower ends and the upper ends."""
    n, tails = studies.shape[1], [ALPHA / 2, 1 - ALPHA / 2]
    resamples = np.random.default_rng(0).multinomial(n, [1 / n] * n, 999) / n
    mean, error = studies.mean(axis=1), stats.sem(studies, axis=1)
    means = studies @ resamples.T
    errors = np.sqrt(np.maximum(studies**2 @ resamples.T - means**2, 1e-18) / (n - 1))
    pivots = np.quantile((means - mean[:, None]) / errors, tails[::-1], axis=1)
    return {
        "Percentile bootstrap": np.quantile(means, tails, axis=1),
        "Studentized bootstrap": mean - pivots * error,
        "Student's t": mean + stats.t.ppf(tails, n - 1)[:, None] * error,
        "Ours": np.transpose([mean_interval(s, (-1, 1)) or (s[0], s[0]) for s in studies]),
    }


@click.command(help=__doc__)
@click.option("--metric", type=click.Choice(["pearson", "spearman"]), default="pearson")
@click.option("--trials", default=4000, show_default=True)
def main(metric: str, trials: int) -> None:
    rows = []
    for papers, correlation in product((5, 10, 20), (0.3, 0.6, 0.78, 0.9)):
        truth, studies = simulate(correlation, papers, trials)[metric]
        found = {name: np.clip(ends, -1, 1) for name, ends in intervals(studies).items()}
        cells = [
            f"{np.mean((low <= truth) & (truth <= high)):.2f} ({np.mean(high - low):.2f})"
            for low, high in found.values()
        ]
        rows.append((papers, str(correlation), *cells))
    print_table(["Papers", "True correlation", *found], rows, "Coverage (mean width)")


if __name__ == "__main__":
    main()
