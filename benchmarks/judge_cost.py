"""Input tokens for each of rice's Code Development leaves, beside PaperBench's recorded runs."""

import json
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
from rubric_assets.judging.judge import Judge, PlannedCall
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
        yield f"PaperBench's grading call, on {file.parent.name}", None, round(tokens), None


def main() -> None:
    locations = parse_locations(__doc__)
    folder = locations.data / "paperbench" / "papers" / "rice"
    rubric, paper = code_only(read_rubric(folder / "rubric.json")), read_paper(folder)
    repository = read_repository(locations.rice)
    # Planning reads a model's configuration and never calls it.
    models: Any = {"any": SimpleNamespace(config=ModelConfig(model="any"))}
    rows: list[tuple[object, ...]] = []
    for name, options in (
        ("default", JudgeOptions(model="any")),
        ("grouped", JudgeOptions(model="any", grouped=True)),
        ("evidence: files", JudgeOptions(model="any", evidence="files")),
    ):
        calls = Judge(options, models, open_embedder()).planned_calls(rubric, repository, paper)
        tokens = sum(request_tokens(call.request, call.schema) for call in calls)
        rows.append((name, len(calls), round(tokens / len(rubric.criteria)), _shared_prefix(calls)))
    print_table(
        ("judge", "calls", "input tokens a criterion", "shared prefix"),
        [*rows, *_recorded(locations.data / "agent_runs" / "rice")],
        f"rice, {len(rubric.criteria)} criteria",
    )


if __name__ == "__main__":
    main()
