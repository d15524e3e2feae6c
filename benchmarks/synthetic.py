"""A made-up study of any size against a scripted server, for measuring speed and nothing else."""

import asyncio
import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml
from openai import AsyncOpenAI

ROOT = Path(__file__).resolve().parents[1]
CONCURRENCY = 100
RUBRICS, CANDIDATES, FILES, FUNCTIONS = 10, 5, 12, 8
_DEMO_TEXT = " ".join(
    p.read_text() for p in sorted((ROOT / "specs/demo/papers").glob("*/paper.md"))
)
WORDS = sorted(set(re.findall(r"\b[a-z]{4,12}\b", _DEMO_TEXT)))


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float


def write_study(folder: Path, base_url: str, papers: int, criteria: int) -> Path:
    """Nine of each paper's ten rubrics are imported, so that all calls are the judge's."""
    chance = random.Random(0)

    def words(count: int, separator: str = " ") -> str:
        return separator.join(chance.choices(WORDS, k=count))

    def write(path: str, text: str) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)

    def function() -> str:
        body = (f"    {words(2, '_')} = {words(2, '_')}({words(3, ', ')})\n" for _ in range(10))
        return f'def {words(3, "_")}({words(1)}):\n    """{words(10)}."""\n{"".join(body)}'

    imports = [f"list{number}" for number in range(1, RUBRICS)]
    for paper in (f"paper{number:03}" for number in range(papers)):
        paragraphs = (" ".join(f"We {words(18)}." for _ in range(6)) for _ in range(24))
        sections = (f"## {n} {words(2).title()}\n\n{text}" for n, text in enumerate(paragraphs, 1))
        write(f"papers/{paper}/paper.md", "\n\n".join([f"# {words(6).title()}", *sections]))
        for path in (f"papers/{paper}/rubric.json", *(f"{name}/{paper}.json" for name in imports)):
            checklist = [
                {"text": f"The code implements {words(16)}.", "importance": chance.randint(1, 5)}
                for _ in range(criteria)
            ]
            write(path, json.dumps(checklist))
        for candidate in range(CANDIDATES):
            for _ in range(FILES):
                source = "\n\n".join(function() for _ in range(FUNCTIONS))
                write(f"candidates/{paper}/c{candidate}/{words(2, '_')}.py", source)
    spec = {
        "version": 1,
        "name": "speed",
        "papers": {"path": "papers"},
        "candidates": {"path": "candidates"},
        "imports": {name: {"path": name} for name in imports},
        "models": {
            "grader": {"model": "scripted", "base_url": base_url, "concurrency": CONCURRENCY}
        },
        "generate": {"settings": []},
        "judge": {"model": "grader"},
    }
    write("speed.yaml", yaml.safe_dump(spec))
    return folder / "speed.yaml"


@contextmanager
def scripted_server(latency: float) -> Iterator[str]:
    command = [sys.executable, "-m", "tests.support.server", "--latency", str(latency)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def measure(folder: Path, *arguments: str) -> Usage:
    """Run Python in `folder`, with that folder's own cache of embeddings."""
    environment = os.environ | {"RUBRICS_CACHE": str(folder / "cache")}
    environment.pop("DAGSTER_HOME", None)
    started = time.monotonic()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(arguments)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(time.monotonic() - started, peak_bytes / 2**20)


def run_study(spec: Path) -> Usage:
    return measure(spec.parent, "-m", "rubric_assets", "run", spec.name)


def bare_loop_rate(base_url: str, calls: int, prompt_tokens: int) -> float:
    """Calls a second of the `openai` package alone: no retrieval, parsing or storage."""
    messages = [{"role": "user", "content": "word" * prompt_tokens}]

    async def loop() -> float:
        async with AsyncOpenAI(base_url=base_url, api_key="none") as client:

            async def worker() -> None:
                for _ in range(calls // CONCURRENCY):
                    await client.chat.completions.create(model="scripted", messages=messages)

            started = time.monotonic()
            await asyncio.gather(*(worker() for _ in range(CONCURRENCY)))
            return calls / (time.monotonic() - started)

    return asyncio.run(loop())
