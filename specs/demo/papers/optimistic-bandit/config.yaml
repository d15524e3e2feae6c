title: Optimistic Starts for Greedy Bandit Agents
topic: Reinforcement Learning
