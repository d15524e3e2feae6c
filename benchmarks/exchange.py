"""How the exchange folder's time grows with its requests: python -m benchmarks.exchange"""

import asyncio
import tempfile
import time
from pathlib import Path

from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.exchange.requests import count_open
from rubric_assets.llm.interface import Request
from rubric_assets.llm.session import Session

PER_PAPER = 250
FILLER = "A line of a paper or of its code.\n" * 200


async def one_round(root: Path, papers: int) -> float:
    """Processor seconds. Each paper has a session of its own, as in a study."""
    config = ModelConfig(model="m", provider="files", exchange=root / "exchange")
    started = time.process_time()
    for paper in map(str, range(papers)):
        async with Session(root / "responses", experiment="benchmark") as session:
            model = session.model(config, stage="judge", paper=paper)
            texts = (f"{FILLER}{paper} {index}" for index in range(PER_PAPER))
            calls = (model.chat(Request(({"role": "user", "content": text},))) for text in texts)
            await asyncio.gather(*calls, return_exceptions=True)
    return time.process_time() - started


def measure(papers: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        root, exchange = Path(name), Path(name, "exchange")
        writing = asyncio.run(one_round(root, papers))
        assert count_open(exchange) == papers * PER_PAPER
        for request in (exchange / "requests").iterdir():
            (exchange / "replies" / request.name).write_text("Scripted text.")
        reading = asyncio.run(one_round(root, papers))
        assert count_open(exchange) == 0
        return writing, reading


if __name__ == "__main__":
    measure(1)  # Imports.
    few, many = measure(4), measure(20)
    for step, small, large in zip(("writing", "reading"), few, many, strict=True):
        print(
            f"{step}: 5,000 requests take {large:.1f} s, {large / small:.1f} times as long as 1,000"
        )
