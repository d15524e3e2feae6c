"""Writes the rubrics that specs/frontier-trust.yaml rates beside the expert's.

    python -m benchmarks.weaker_rubrics specs/frontier-trust.yaml --out data/weaker

For each paper: a random tenth of its reference, the next paper's, and a generic checklist.
"""

import random
from dataclasses import replace
from pathlib import Path

import click
import yaml

from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.writing import write_rubric

GENERIC = """\
The proposed method is implemented.
The model architecture is defined in code.
The loss function or objective is implemented.
A training or fitting loop is implemented.
The optimizer and learning rate are set as in the paper.
The hyperparameters match those of the paper.
The datasets or environments are loaded.
The data is preprocessed and split for training and testing.
The baselines are implemented.
The evaluation metrics are computed.
A script runs the main experiment.
The ablation studies are implemented.
Random seeds are set.
Trained models or their outputs are saved.
Code produces the tables and figures.
The main experiment has been run.
The baselines have been run.
The experiments have been run with several seeds.
The results show that the method outperforms the baselines.
The results agree with the paper's tables and figures."""


def a_tenth(rubric):
    kept = random.Random(0).sample(rubric.criteria, round(len(rubric.criteria) / 10))
    return replace(rubric, criteria=tuple(c for c in rubric.criteria if c in kept))


@click.command()
@click.argument("spec", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path))
def main(spec, out):
    # The spec is not valid until these rubrics exist, so it is read as plain YAML.
    papers = yaml.safe_load(spec.read_bytes())["papers"]
    names = papers["only"]
    references = [read_rubric(spec.parent / papers["path"] / n / "rubric.json") for n in names]
    generic = Rubric(tuple(Criterion(str(n), t, 3) for n, t in enumerate(GENERIC.splitlines(), 1)))
    for number, name in enumerate(names):
        for kind, rubric in (
            ("tenth", a_tenth(references[number])),
            ("other-paper", references[(number + 1) % len(names)]),
            ("generic", with_categories(generic)),
        ):
            (out / kind).mkdir(parents=True, exist_ok=True)
            write_rubric(rubric, out / kind / f"{name}.json")


if __name__ == "__main__":
    main()
