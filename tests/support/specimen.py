"""A small program with its paper, and the traps that real repositories set for a mutation."""

import json

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.paper import Paper, Section

PAPER = Paper(
    "damped",
    "Damped descent",
    (
        Section(
            "1 Method",
            "Damped descent keeps a velocity. The damped update shrinks the velocity and adds the "
            "gradient. The gradient is clipped first. We minimise the bowl loss, a quadratic.",
        ),
        Section(
            "2 Experiments",
            r"We use a learning rate of $5 \times 10^{-2}$, a momentum of 0.8 and 40 steps. The "
            "baseline is plain descent. Table 1 compares the final loss of both.",
        ),
    ),
)
_CLIP = '''\
def clip_gradient(gradient, limit=2.0):
    """Keep the gradient within ±limit."""
    # Both signs are clipped.
    lower = -limit
    return max(lower, min(limit, gradient))
'''
_NOTEBOOK = {
    "nbformat": 4,
    "nbformat_minor": 4,
    "metadata": {},
    "cells": [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Velocity\n", "lr = 0.05 here"]},
        {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": []},
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": 1,
            "outputs": [{"output_type": "stream", "name": "stdout", "text": ["velocity 0.2\n"]}],
            "source": ["%matplotlib inline\n", "lr = 0.05\n", "print('velocity', lr * 4)"],
        },
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": 2,
            "outputs": [],
            "source": [
                "def terminal_velocity(gradient):\n",
                "    # The velocity settles.\n",
                "    settled = gradient * lr\n",
                "    return settled\n",
                "print(terminal_velocity(3))",
            ],
        },
    ],
}
FILES = {
    "README.md": "# Damped descent\n\nRun `python run_experiment.py`.\n\n## Results\n\n"
    "| method | loss |\n|---|---|\n| damped | 0.001 |\n\n## Licence\n\nVersion 1.0 is free.\n",
    "config.json": '{"lr": 0.05, "steps": 40, "unread_momentum": 0.8}\n',
    "run_experiment.py": """\
import json

from descent.baselines import plain_baseline
from descent.damped import DampedDescent
from descent.losses import bowl_loss

if __name__ == "__main__":
    config = json.load(open("config.json"))
    print(bowl_loss(DampedDescent(config["lr"]).descend(3.0, config["steps"])))
    print(bowl_loss(plain_baseline(3.0, config["lr"], config["steps"])))
""",
    "descent/__init__.py": "",
    "descent/clipping.py": _CLIP,
    "descent/losses.py": """\
def bowl_loss(point):
    squared = point * point  # a quadratic
    return squared / 2


def bowl_loss_with_damped_velocity(point, velocity):
    gradient = point + velocity
    return gradient
""",
    "descent/damped.py": '''\
from .clipping import clip_gradient


class DampedDescent:
    def __init__(self, lr, momentum=0.8):
        self.lr, self.momentum = lr, momentum

    def descend(self, point, steps):
        """Follow the damped update."""
        velocity = 0.0  # starts at rest
        for _ in range(steps):
            gradient = clip_gradient(point)
            velocity = self.momentum * velocity + gradient
            point -= self.lr * velocity
        return point
''',
    "descent/baselines.py": _CLIP
    + '''

def plain_baseline(point, lr, steps):
    """Plain descent."""
    for _ in range(steps):
        gradient = clip_gradient(point)
        point -= lr * gradient
    return point
''',
    "third_party/damped.py": "def damped_velocity_gradient(x):\n    y = x\n    return y\n",
    "legacy.py": "print 'damped descent'\n",
    "velocity.ipynb": json.dumps(_NOTEBOOK),
    "results/loss.csv": "method,loss\ndamped,0.001\n",
    "results/loss.png": "\0picture",
    "data/points.csv": "3.0\n",
}


def write_files(folder, files=FILES):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def specimen(folder):
    return read_repository(write_files(folder))
