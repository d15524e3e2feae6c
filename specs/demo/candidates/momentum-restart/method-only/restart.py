"""Momentum that restarts when it points uphill."""

STEP_SIZE = 0.01
MOMENTUM = 0.999


def restarted_momentum(gradient, x):
    """Yield each iterate, resetting the velocity to zero when it points along the gradient."""
    velocity = [0.0] * len(x)
    while True:
        slope = gradient(x)
        if sum(g * v for g, v in zip(slope, velocity, strict=True)) > 0:
            velocity = [0.0] * len(x)
        velocity = [MOMENTUM * v - STEP_SIZE * g for v, g in zip(velocity, slope, strict=True)]
        x = [position + v for position, v in zip(x, velocity, strict=True)]
        yield x
