"""Estimate the centre of samples with outliers, by the mean and by the trimmed mean."""

import random
from pathlib import Path
from statistics import mean

SIZE, OUTLIERS, TRIMMED = 100, 5, 10
SEEDS = range(200)


def trimmed_mean(values):
    """Drop the smallest and the largest values, and average the rest."""
    return mean(sorted(values)[TRIMMED:-TRIMMED])


def sample(seed):
    generator = random.Random(seed)
    return [generator.gauss(0, 20 if n < OUTLIERS else 1) for n in range(SIZE)]


def main():
    table = ["estimator,seeds,mean_absolute_error"]
    for estimator in (mean, trimmed_mean):
        error = mean(abs(estimator(sample(seed))) for seed in SEEDS)
        table.append(f"{estimator.__name__},{len(SEEDS)},{error:.2f}")
    Path("results").mkdir(exist_ok=True)
    Path("results/errors.csv").write_text("\n".join(table) + "\n")


if __name__ == "__main__":
    main()
