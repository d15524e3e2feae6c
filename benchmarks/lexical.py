"""ROUGE of 200 x 2,000 criteria, against rouge-score in the same run."""

import random
import time
from importlib import import_module
from itertools import product
from pathlib import Path

import click
from rouge_score.rouge_scorer import RougeScorer

from benchmarks.synthetic import WORDS
from rubric_assets.cli.output import print_table
from rubric_assets.measures.lexical import rouge_matrices
from rubric_assets.rubric.reading import read_rubric

ROWS, COLUMNS, SAMPLE = 200, 2000, 10_000


def criteria(papers: Path | None, generator: random.Random) -> list[str]:
    if papers is None:
        return [" ".join(generator.choices(WORDS, k=30)) for _ in range(ROWS + COLUMNS)]
    found = {c.text for path in papers.glob("*/rubric.json") for c in read_rubric(path).criteria}
    return generator.sample(sorted(found), ROWS + COLUMNS)


@click.command(help=f"{__doc__} PAPERS is PaperBench's papers; without it, texts are made up.")
@click.argument("papers", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--full", is_flag=True, help=f"Time rouge-score on all pairs, not on {SAMPLE:,}.")
def main(papers: Path | None, full: bool) -> None:
    generator = random.Random(0)
    chosen = criteria(papers, generator)
    texts, references = chosen[:ROWS], chosen[ROWS:]
    every_pair = list(product(range(ROWS), range(COLUMNS)))
    pairs = every_pair if full else generator.sample(every_pair, SAMPLE)
    import_module("nltk.stem.porter")  # both sides need it, so neither is timed loading it
    scorer = RougeScorer(["rouge1", "rougeL"], use_stemmer=True)

    start = time.process_time()
    matrices = rouge_matrices(texts, references)
    ours = time.process_time() - start
    start = time.process_time()
    expected = [scorer.score(references[j], texts[i]) for i, j in pairs]
    theirs = (time.process_time() - start) * len(every_pair) / len(pairs)

    error = max(
        abs(matrices[name][pair] - score.fmeasure)
        for pair, scores in zip(pairs, expected, strict=True)
        for name, score in scores.items()
    )
    baseline = "rouge-score" if full else f"rouge-score, scaled from {SAMPLE:,} random pairs"
    print_table(
        ["", "CPU seconds", "Speed-up", "Largest difference"],
        [(baseline, theirs, "1", None), ("ours", ours, f"{theirs / ours:.0f}", f"{error:.0e}")],
        f"{ROWS} x {COLUMNS:,} criteria",
    )


if __name__ == "__main__":
    main()
