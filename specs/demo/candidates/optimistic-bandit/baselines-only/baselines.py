"""The baselines, whose estimates start at zero: greedy and epsilon-greedy."""

EPSILON = 0.1


class GreedyAgent:
    def __init__(self, arms, generator):
        self.generator = generator
        self.estimates = [0.0] * arms
        self.pulls = [0] * arms

    def choose(self):
        """Pull the arm with the highest estimate, breaking ties at random."""
        best = max(self.estimates)
        return self.generator.choice([a for a, e in enumerate(self.estimates) if e == best])

    def update(self, arm, reward):
        """Keep the estimate at the running mean of the rewards."""
        self.pulls[arm] += 1
        self.estimates[arm] += (reward - self.estimates[arm]) / self.pulls[arm]


class EpsilonGreedyAgent(GreedyAgent):
    def choose(self):
        """Pull a random arm with probability epsilon."""
        if self.generator.random() < EPSILON:
            return self.generator.randrange(len(self.estimates))
        return super().choose()
