"""The baselines, whose estimates start at zero: greedy and epsilon-greedy."""

from optimistic import OptimisticAgent

EPSILON = 0.1


class GreedyAgent(OptimisticAgent):
    def __init__(self, arms, generator):
        super().__init__(arms, generator)
        self.estimates = [0.0] * arms
        self.pulls = [0] * arms


class EpsilonGreedyAgent(GreedyAgent):
    def choose(self):
        """Pull a random arm with probability epsilon."""
        if self.generator.random() < EPSILON:
            return self.generator.randrange(len(self.estimates))
        return super().choose()
