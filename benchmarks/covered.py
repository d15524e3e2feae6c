"""Whether `covered` and `supported` tell rubrics apart whose true figures are known.

python -m benchmarks.covered PAPERS NAME NAME ... --model M

Each named paper's reference is read beside itself, beside itself with whole branches removed,
beside itself with wrong values, and beside the next paper's.
"""

import asyncio
import random
import re
from dataclasses import replace
from pathlib import Path

import click

from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.covering.asking import METRIC_OF, read_coverage
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.metrics.options import SAMPLE_SIZE
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import shares

REMOVED = 0.4
# A number that a criterion demands, not one that is part of a name or points into the paper.
VALUE = re.compile(r"(\b(?:of|to|for|is) |= ?)(\d+(?:\.\d+)?)\b(?![,.-]\w)")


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


def with_wrong_values(rubric):
    """The first value of each criterion that has one is tripled."""

    def tripled(text):
        return VALUE.sub(lambda found: f"{found[1]}{3 * float(found[2]):g}", text, count=1)

    return replace(
        rubric, criteria=tuple(replace(c, text=tripled(c.text)) for c in rubric.criteria)
    )


async def check(name, case, rubric, reference, model):
    coverage = await read_coverage(rubric, reference, model, SAMPLE_SIZE)
    in_both = {(c.id, c.text) for c in rubric.criteria} & {
        (c.id, c.text) for c in reference.criteria
    }
    kept, lines = {id_ for id_, _ in in_both}, []
    for side, sampled in (("reference", reference), ("rubric", rubric)):
        truth = sum(share for id_, share in shares(sampled).items() if id_ in kept)
        found = coverage.share(side)
        said = {True: [], False: []}
        for each in coverage.of(side):
            said[each.drawn.criterion_id in kept].append(each.noticed)
        counts = [f"{sum(answers)} of {len(answers)}" for answers in said.values()]
        lines.append(
            f"{name}, {case}: weight in both {truth:.2f}, {METRIC_OF[side]} {found.value:.2f} "
            f"({found.low:.2f} to {found.high:.2f}); noticed {counts[0]} kept, {counts[1]} others"
        )
    return "\n".join(lines)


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
                    ("wrong values", with_wrong_values(reference)),
                    ("another paper's", references[(n + 1) % len(names)]),
                )
            )

    print("\n".join(asyncio.run(run())))


if __name__ == "__main__":
    main()
