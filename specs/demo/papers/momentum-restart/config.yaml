title: Restarting Momentum When It Points Uphill
topic: Optimization
