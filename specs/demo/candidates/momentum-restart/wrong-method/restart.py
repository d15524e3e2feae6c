"""Momentum that restarts."""

from itertools import count

STEP_SIZE = 0.01
MOMENTUM = 0.999
PERIOD = 2000


def restarted_momentum(gradient, x):
    """Yield each iterate, clearing the velocity on a fixed schedule."""
    velocity = [0.0] * len(x)
    for step in count():
        slope = gradient(x)
        if step % PERIOD == 0:
            velocity = [0.0] * len(x)
        velocity = [MOMENTUM * v - STEP_SIZE * g for v, g in zip(velocity, slope, strict=True)]
        x = [position + v for position, v in zip(x, velocity, strict=True)]
        yield x
