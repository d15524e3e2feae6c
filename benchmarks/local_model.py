"""CPU seconds of the local engine and of `transformers`' own generate, on the demo's requests.

The sample is one paper in one setting without the tool loop and one with it. `generate` is spared
the schema: it writes as many tokens as the engine did, with the same 16-bit weights.
"""

import asyncio
import sys
import tempfile
import time
from os.path import commonprefix
from pathlib import Path
from typing import Any

from benchmarks.synthetic import ROOT
from rubric_assets.api import read_paper
from rubric_assets.cli.output import print_table
from rubric_assets.generation.prompting import Brief
from rubric_assets.generation.stepwise import write_stepwise
from rubric_assets.generation.stepwise_agent import write_stepwise_in_scaffold
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.llm.session import Session
from rubric_assets.llm.store import ResponseStore

Calls = list[tuple[list[dict[str, Any]], int]]
"""The messages of each call, and the tokens that were written in reply."""


async def engine_runs(name: str, responses: Path) -> dict[str, tuple[float, Calls]]:
    config = ModelConfig(model=name, provider="local", context_tokens=8192)
    brief = Brief(read_paper(ROOT / "specs/demo/papers/optimistic-bandit"))
    store, runs = ResponseStore(responses), {}
    async with Session(responses, experiment="benchmark") as session:
        model = session.model(config, stage="benchmark")
        await model.chat(Request(({"role": "user", "content": "Hello"},), reply_tokens=1))
        for setting, writing in (
            ("direct", write_stepwise(brief, model)),
            ("scaffold", write_stepwise_in_scaffold(brief, model, max_steps=30)),
        ):
            started = time.process_time()
            records = list(map(store.get, (await writing).call_ids))
            calls = [(store.request(r)["messages"], r.output_tokens) for r in records]
            runs[setting] = (time.process_time() - started, calls)
    return runs


def generate_seconds(model: Any, tokenizer: Any, calls: Calls) -> float:
    """One call after another, each starting from what it shares with the one before."""
    import torch
    from transformers import DynamicCache

    started, cache, read = time.process_time(), DynamicCache(config=model.config), []
    for messages, tokens in calls:
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False
        )
        if surplus := len(read) - len(commonprefix([read, prompt[:-1]])):  # noqa: RUF071
            cache.crop(-surplus)
        output = model.generate(
            torch.tensor([prompt]), cache=cache, min_new_tokens=tokens, max_new_tokens=tokens
        )
        read = output[0, :-1].tolist()
    return time.process_time() - started


def main(name: str = "HuggingFaceTB/SmolLM2-360M-Instruct") -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from rubric_assets.llm.local.half import prepare_for_cpu

    with tempfile.TemporaryDirectory() as folder:
        runs = asyncio.run(engine_runs(name, Path(folder)))
    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    prepare_for_cpu(model)
    tokenizer = AutoTokenizer.from_pretrained(name)
    rows = []
    for setting, (ours, calls) in runs.items():
        theirs = generate_seconds(model, tokenizer, calls)
        rows.append((setting, len(calls), sum(n for _, n in calls), ours, theirs, theirs / ours))
    print_table(("setting", "calls", "tokens", "engine, s", "generate, s", "ratio"), rows, name)


if __name__ == "__main__":
    main(*sys.argv[1:])
