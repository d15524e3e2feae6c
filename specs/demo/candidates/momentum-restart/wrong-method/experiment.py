"""Count the steps that each optimizer needs on a quadratic loss, from ten random starts."""

import random
from pathlib import Path
from statistics import mean

from baselines import gradient_descent, plain_momentum
from restart import restarted_momentum

DIMENSIONS = 20
CURVATURES = [0.1 * 1000 ** (i / (DIMENSIONS - 1)) for i in range(DIMENSIONS)]
TOLERANCE = 1e-6
SEEDS = range(10)


def quadratic_loss(x):
    return sum(c * position**2 for c, position in zip(CURVATURES, x, strict=True)) / 2


def gradient(x):
    return [c * position for c, position in zip(CURVATURES, x, strict=True)]


def steps_to_converge(optimizer, seed):
    generator = random.Random(seed)
    start = [generator.uniform(-1, 1) for _ in range(DIMENSIONS)]
    iterates = enumerate(optimizer(gradient, start), start=1)
    return next(step for step, x in iterates if quadratic_loss(x) < TOLERANCE)


def main():
    log, table = [], ["optimizer,mean_steps"]
    for optimizer in (gradient_descent, plain_momentum, restarted_momentum):
        name = optimizer.__name__.replace("_", " ")
        steps = [steps_to_converge(optimizer, seed) for seed in SEEDS]
        log.append(f"ran {name} from {len(steps)} random starts, steps to converge: {steps}")
        table.append(f"{name},{mean(steps):.0f}")
    Path("results").mkdir(exist_ok=True)
    Path("results/run.log").write_text("\n".join(log) + "\n")
    Path("results/steps.csv").write_text("\n".join(table) + "\n")


if __name__ == "__main__":
    main()
