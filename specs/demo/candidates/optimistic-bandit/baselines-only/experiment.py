"""Measure each agent's regret on a Bernoulli bandit with five arms."""

import random
from pathlib import Path
from statistics import mean, stdev

from baselines import EpsilonGreedyAgent, GreedyAgent

PAYOUT_PROBABILITIES = [0.1, 0.25, 0.4, 0.55, 0.7]
PULLS = 1000
SEEDS = range(200)
AGENTS = {
    "greedy": GreedyAgent,
    "epsilon-greedy": EpsilonGreedyAgent,
}


def regret(agent_class, seed):
    """The expected reward lost by not pulling the best arm every time."""
    generator = random.Random(seed)
    agent = agent_class(len(PAYOUT_PROBABILITIES), generator)
    lost = 0.0
    for _ in range(PULLS):
        arm = agent.choose()
        agent.update(arm, float(generator.random() < PAYOUT_PROBABILITIES[arm]))
        lost += max(PAYOUT_PROBABILITIES) - PAYOUT_PROBABILITIES[arm]
    return lost


def main():
    log, table = [], ["agent,mean_regret,standard_deviation"]
    for name, agent_class in AGENTS.items():
        regrets = [regret(agent_class, seed) for seed in SEEDS]
        log.append(f"ran the {name} agent for {PULLS} pulls with {len(regrets)} seeds")
        table.append(f"{name},{mean(regrets):.1f},{stdev(regrets):.1f}")
    Path("results").mkdir(exist_ok=True)
    Path("results/run.log").write_text("\n".join(log) + "\n")
    Path("results/regret.csv").write_text("\n".join(table) + "\n")


if __name__ == "__main__":
    main()
