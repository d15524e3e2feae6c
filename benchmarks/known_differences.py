"""The judge on SciCoQA's real differences between a paper and its code.

Without --exchange: how many of the files that each difference names are sent nearly whole.
With it: how often the judge fails the code, and names that difference (model-labelled).
"""

import argparse
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from benchmarks import answering
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.repository import Repository
from rubric_assets.judging.concurrency import finish_all
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Model, Request
from rubric_assets.rubric.model import Criterion, Rubric

Row = dict[str, Any]
_NEARLY_WHOLE = 0.9
_MATCHING = (
    "One text describes a difference between a paper and its code. The other is a reviewer's "
    "reason for saying that the code does not follow the paper. Does the reason name that same "
    "difference, or its main part, in any words? Naming only another difference, or saying only "
    "that the code was not seen, does not count."
)


class Match(BaseModel):
    reasoning: str
    same_difference: bool


def half_of(row: Row) -> str:
    """Fixed before any was judged, and by repository, so that none is in both."""
    return ("tuning", "held-out")[hashlib.sha256(row["repository"].encode()).digest()[0] % 2]


def _cases(arguments: argparse.Namespace) -> Iterator[tuple[list[Row], Rubric, Repository]]:
    by_commit = defaultdict(list)
    for row in map(json.loads, arguments.rows.read_text("utf-8").splitlines()):
        row["paper_says"] = [sentence for sentence in row["paper_says"] if sentence]
        if half_of(row) == arguments.half and row["paper_says"]:
            by_commit[row["commit"]].append(row)
    for commit, rows in by_commit.items():
        if not (arguments.repositories / commit).is_dir():
            print(f"Left out, as it is not there: {rows[0]['repository']} at {commit}")
            continue
        texts = ("The code does as the paper states: " + " ".join(r["paper_says"]) for r in rows)
        criteria = [
            Criterion(row["id"], text, 3, "Code Development")
            for row, text in zip(rows, texts, strict=True)
        ]
        yield rows, Rubric(tuple(criteria)), read_repository(arguments.repositories / commit)


def _meant(name: str, repository: Repository) -> str:
    """SciCoQA names a notebook as the script that it converted it to."""
    paths = {path.lower().replace(".ipynb", ".py"): path for path in repository.files}
    return name if name in repository.files else paths.get(name.lower(), name)


def _files_sent(arguments: argparse.Namespace) -> None:
    judge, sent = answering.judge_for(arguments), []
    for rows, rubric, repository in _cases(arguments):
        for row, case in zip(rows, judge.cases(rubric, repository), strict=True):
            for path in (_meant(name, repository) for name in row["files"]):
                shown = sum(len(p.text) + 1 for p in case.evidence if p.path == path) if case else 0
                size = len(repository.files.get(path, "not read"))
                sent.append(shown >= _NEARLY_WHOLE * size)
    print(f"Named files sent nearly whole in the first round: {answering.share(sent)}")


async def _names_it(model: Model, row: Row, judgment: Judgment) -> bool:
    """The matching model is told neither which judge wrote the reason nor what we hope for."""
    if judgment.verdict != "fail":
        return False
    texts = fenced("the difference", row["discrepancy"]), fenced("the reason", judgment.reasoning)
    request = Request(({"role": "user", "content": "\n\n".join([_MATCHING, *texts])},))
    return (await model.structured(request, Match)).value.same_difference


def _reasons(arguments: argparse.Namespace) -> None:
    cases = list(_cases(arguments))
    rows = [row for of_commit, _, _ in cases for row in of_commit]

    async def judge(model: Model) -> Sequence[Judgment]:
        judge = answering.judge_for(arguments, model)
        judged = await finish_all(
            judge.judge(rubric, repository) for _, rubric, repository in cases
        )
        return [judgment for judgments in judged for judgment in judgments]

    judgments = answering.answered(arguments.exchange, judge)
    pairs = list(zip(rows, judgments, strict=True))
    answering.save(arguments.exchange / "verdicts.jsonl", (r | vars(j) for r, j in pairs))
    print(f"Failed: {answering.share([judgment.verdict == 'fail' for judgment in judgments])}")
    named = answering.answered(
        arguments.exchange / "matching",
        lambda model: finish_all(_names_it(model, *pair) for pair in pairs),
    )
    print(f"Failed, naming the real difference: {answering.share(named)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path, help="SciCoQA's rows, as JSON lines")
    parser.add_argument("repositories", type=Path, help="a folder for each commit, by its hash")
    parser.add_argument("--half", choices=("tuning", "held-out"), default="tuning")
    answering.add_arguments(parser)
    arguments = parser.parse_args()
    (_reasons if arguments.exchange else _files_sent)(arguments)


if __name__ == "__main__":
    main()
