"""Whether `covered` tells rubrics apart whose true coverage is known.

python -m benchmarks.covered PAPERS NAME NAME ... --model M

Each named paper's reference is read beside itself, beside itself with whole branches removed,
and beside the next paper's.
"""

import asyncio
import random
from dataclasses import replace
from pathlib import Path

import click

from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.covering.asking import Coverage, ask, questions
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.metrics.options import SAMPLE_SIZE
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import shares

REMOVED = 0.4


def without_branches(rubric):
    """Branches two levels down go, at random, as long as at most `REMOVED` of the weight does."""
    share, branches = shares(rubric), {}
    for c in rubric.criteria:
        branches.setdefault((*c.ancestors, c)[:3][-1].id, []).append(c.id)
    gone = set()
    for ids in random.Random(0).sample(list(branches.values()), len(branches)):
        if sum(share[id_] for id_ in (*gone, *ids)) <= REMOVED:
            gone.update(ids)
    return replace(rubric, criteria=tuple(c for c in rubric.criteria if c.id not in gone))


async def check(name, case, rubric, reference, model):
    asked = questions(rubric, reference, model.config, SAMPLE_SIZE)
    answers = await finish_all(ask(each, model) for each in asked if each.side == "reference")
    coverage = Coverage(tuple(noticing for answer in answers for noticing in answer))
    kept = {c.id for c in rubric.criteria} if case != "another paper's" else set()
    truth = sum(share for id_, share in shares(reference).items() if id_ in kept)
    found = coverage.share("reference")
    said = {True: [], False: []}
    for each in coverage.noticings:
        said[each.drawn.criterion_id in kept].append(each.noticed)
    counts = [f"{sum(answers)} of {len(answers)}" for answers in said.values()]
    return (
        f"{name}, {case}: weight kept {truth:.2f}, covered {found.value:.2f} "
        f"({found.low:.2f} to {found.high:.2f}); noticed {counts[0]} kept, {counts[1]} others"
    )


@click.command()
@click.argument("papers", type=click.Path(path_type=Path))
@click.argument("names", nargs=-1)
@model_options
def main(papers, names, model):
    references = [read_rubric(papers / name / "rubric.json") for name in names]

    async def run():
        async with open_session() as session:
            reader = session.model(model, stage="compare", paper=None)
            return await finish_all(
                check(name, case, rubric, reference, reader)
                for n, (name, reference) in enumerate(zip(names, references, strict=True))
                for case, rubric in (
                    ("itself", reference),
                    ("branches removed", without_branches(reference)),
                    ("another paper's", references[(n + 1) % len(names)]),
                )
            )

    print("\n".join(asyncio.run(run())))


if __name__ == "__main__":
    main()
