"""The baselines: gradient descent, and plain momentum with no restart."""

STEP_SIZE = 0.01
MOMENTUM = 0.999


def gradient_descent(gradient, x):
    while True:
        x = [position - STEP_SIZE * g for position, g in zip(x, gradient(x), strict=True)]
        yield x


def plain_momentum(gradient, x):
    velocity = [0.0] * len(x)
    while True:
        slope = gradient(x)
        velocity = [MOMENTUM * v - STEP_SIZE * g for v, g in zip(velocity, slope, strict=True)]
        x = [position + v for position, v in zip(x, velocity, strict=True)]
        yield x
