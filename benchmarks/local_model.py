"""The local engine beside `transformers`' own generate: python -m benchmarks.local_model [NAME]"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from rubric_assets.cli.output import print_table
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.llm.ledger import usage
from rubric_assets.llm.session import Session

TOKENS = 30
METHODS = ("gradient descent", "k-means", "Q-learning", "dropout", "beam search", "bagging")
PROMPTS = [{"role": "user", "content": f"Explain {method} at length."} for method in METHODS]


async def engine_rates(name: str, responses: Path) -> list[float]:
    config = ModelConfig(model=name, provider="local", params={"temperature": 0})
    rates = []
    async with Session(responses, experiment="benchmark") as session:
        model = session.model(config, stage="benchmark")
        await model.chat(Request(({"role": "user", "content": "Hello"},), reply_tokens=1))
        for prompts in (PROMPTS[:1], PROMPTS[1:]):
            started = time.perf_counter()
            requests = (Request((prompt,), reply_tokens=TOKENS) for prompt in prompts)
            answers = await asyncio.gather(*map(model.chat, requests))
            written = usage(responses, (key for answer in answers for key in answer.call_ids))
            rates.append((written.output_tokens or 0) / (time.perf_counter() - started))
    return rates


def generate_rate(name: str, dtype: str) -> float:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
    inputs = AutoTokenizer.from_pretrained(name).apply_chat_template(
        PROMPTS[:1], add_generation_prompt=True, return_tensors="pt", return_dict=True
    )
    started = time.perf_counter()
    model.generate(**inputs, min_new_tokens=TOKENS, max_new_tokens=TOKENS, do_sample=False)
    return TOKENS / (time.perf_counter() - started)


def main(name: str = "HuggingFaceTB/SmolLM2-360M-Instruct") -> None:
    with tempfile.TemporaryDirectory() as folder:
        alone, together = asyncio.run(engine_rates(name, Path(folder)))
    baseline = generate_rate(name, "float32")
    rates = {
        "transformers generate, float32": baseline,
        "engine, one call": alone,
        "engine, five calls at once": together,
    }
    rows = [(way, rate, rate / baseline) for way, rate in rates.items()]
    print_table(("way", "tokens written a second", "ratio"), rows, title=name)


if __name__ == "__main__":
    main(*sys.argv[1:])
