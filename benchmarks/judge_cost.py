"""Tokens and time for rice's Code Development leaves, beside PaperBench's recorded runs."""

import json
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.graded_submissions import parse_locations
from rubric_assets.cli.output import print_table
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.reading import read_paper
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.examiner import PlannedCall
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.tokens import request_tokens
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.scoring import code_only


def _shared_prefix(calls: Sequence[PlannedCall]) -> float:
    """The share of all prompt text that repeats the start of another prompt."""
    prompts = sorted("".join(m["content"] for m in call.request.messages) for call in calls)
    repeated = sum(len(commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
    return repeated / sum(map(len, prompts))


def _recorded(runs: Path) -> Iterator[tuple[object, ...]]:
    for file in sorted(runs.glob("*/grader_output.json")):
        run = json.loads(file.read_text(encoding="utf-8"))
        tokens = run["token_usage"][run["model_name"]]["in"] / run["num_leaf_nodes"]
        yield f"PaperBench's grading call, on {file.parent.name}", None, round(tokens), None, None


def main() -> None:
    locations = parse_locations(__doc__)
    folder = locations.data / "paperbench" / "papers" / "rice"
    rubric, paper = code_only(read_rubric(folder / "rubric.json")), read_paper(folder)
    repository = read_repository(locations.rice)
    # Planning reads a model's configuration and never calls it.
    models: Any = {"any": SimpleNamespace(config=ModelConfig(model="any"))}
    rows: list[tuple[object, ...]] = []
    for name, options in (
        ("repository", JudgeOptions(model="any")),
        ("passages", JudgeOptions(model="any", evidence="passages")),
        ("grouped", JudgeOptions(model="any", grouped=True)),
        ("files", JudgeOptions(model="any", evidence="files")),
    ):
        started = time.process_time()
        calls = Judge(options, models, open_embedder()).planned_calls(rubric, repository, paper)
        seconds = time.process_time() - started
        each = sum(request_tokens(c.request, c.schema) for c in calls) / len(rubric.criteria)
        once = each * (1 - _shared_prefix(calls))
        rows.append((name, len(calls), round(each), round(once), seconds))
    print_table(
        ("judge", "calls", "tokens a criterion", "a shared prefix counted once", "CPU seconds"),
        [*rows, *_recorded(locations.data / "agent_runs" / "rice")],
        f"rice, {len(rubric.criteria)} criteria",
    )


if __name__ == "__main__":
    # An empty cache, so that `passages`, the first to embed, takes its full time.
    with tempfile.TemporaryDirectory() as cache:
        os.environ["RUBRICS_CACHE"] = cache
        main()
