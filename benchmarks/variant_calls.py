"""What twenty single changes cost, in calls to a loopback server, as a multiple of one judging.

    python -m benchmarks.variant_calls PAPERS REPOSITORY...

PAPERS is PaperBench's papers folder. Each REPOSITORY is a folder that is named after its paper.
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from rubric_assets.cli.output import note, print_table
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.reading import read_paper
from rubric_assets.embedding import open_embedder
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.session import Session
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.trust.variants.deriving import derive_variants
from tests.support.server import LoopbackServer

ROLES = ("harmful", "harmless", "rung")


async def count_calls(paper_folder: Path, code: Path, responses: Path) -> Counter[str]:
    paper, rubric = read_paper(paper_folder), read_rubric(paper_folder / "rubric.json")
    original = read_repository(code)
    with LoopbackServer(keep_requests=False) as server:
        async with Session(responses, experiment="variant_calls", warn=note) as session:
            config = ModelConfig(model="scripted", base_url=server.base_url, concurrency=32)
            models = {"judge": session.model(config, stage="trust")}
            judge = Judge(JudgeOptions(model="judge"), models, open_embedder())
            await judge.judge(rubric, original, paper)
            calls = Counter({"original": server.calls})
            for variant in derive_variants(original, paper).made:
                before = server.calls
                await judge.judge(rubric, variant.of(original), paper, base=original)
                calls[variant.role] += server.calls - before
                note(f"{server.calls - before:5} calls for {variant.name}")
    return calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    arguments = parser.parse_args()
    rows = []
    for code in arguments.repositories:
        with tempfile.TemporaryDirectory() as responses:
            calls = asyncio.run(count_calls(arguments.papers / code.name, code, Path(responses)))
        one = calls["original"]
        singles = (calls["harmful"] + calls["harmless"]) / one
        rows.append((code.name, one, singles, *(calls[role] / one for role in ROLES)))
    print_table(("repository", "one judging", "single changes", *ROLES), rows)


if __name__ == "__main__":
    main()
