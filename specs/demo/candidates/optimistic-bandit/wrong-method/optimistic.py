"""A greedy bandit agent whose estimates start from imagined pulls."""

OPTIMISTIC_VALUE = 0.2
IMAGINED_PULLS = 10


class OptimisticAgent:
    def __init__(self, arms, generator):
        self.generator = generator
        self.estimates = [OPTIMISTIC_VALUE] * arms
        self.pulls = [IMAGINED_PULLS] * arms

    def choose(self):
        """Pull the arm with the highest estimate, breaking ties at random."""
        best = max(self.estimates)
        return self.generator.choice([a for a, e in enumerate(self.estimates) if e == best])

    def update(self, arm, reward):
        """Keep the estimate at the running mean of the imagined and the real rewards."""
        self.pulls[arm] += 1
        self.estimates[arm] += (reward - self.estimates[arm]) / self.pulls[arm]
