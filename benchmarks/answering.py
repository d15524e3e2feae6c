"""A judge whose model answers through an exchange folder, for the benchmarks that need one."""

import argparse
import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from scipy.stats import binomtest

from rubric_assets.embedding import open_embedder
from rubric_assets.errors import RepliesPendingError
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Model
from rubric_assets.llm.session import Session
from rubric_assets.options import defaults_of

Result = TypeVar("Result")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--exchange", type=Path, help="where requests and replies go")
    parser.add_argument("--baseline", action="store_true", help="version 1's grouped passages")


def judge_for(arguments: argparse.Namespace, model: Model | None = None) -> Judge:
    with defaults_of(1 if arguments.baseline else 2):
        options = JudgeOptions(model="judge", grouped=arguments.baseline)
    return Judge(options, {"judge": model} if model else {}, open_embedder())


def answered(exchange: Path, work: Callable[[Model], Awaitable[Result]]) -> Result:
    """Exits with 3 while replies are missing."""
    config = ModelConfig(model="frontier", provider="files", exchange=exchange.resolve())

    async def run() -> Result:
        async with Session(exchange / "responses", experiment="benchmark") as session:
            return await work(session.model(config, stage="judge"))

    try:
        return asyncio.run(run())
    except RepliesPendingError as error:
        print(error, file=sys.stderr)
        sys.exit(3)


def save(path: Path, rows: Iterable[dict[str, object]]) -> None:
    path.write_text("".join(json.dumps(row, default=vars) + "\n" for row in rows), "utf-8")


def share(outcomes: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    value = sum(outcomes) / len(outcomes)
    return f"{sum(outcomes)} of {len(outcomes)}: {value:.2f} ({low:.2f} to {high:.2f})"
