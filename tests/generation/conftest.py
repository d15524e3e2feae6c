import asyncio
from pathlib import Path

import pytest

from rubric_assets.corpus.paper import Paper, Section
from rubric_assets.corpus.reading import read_paper
from rubric_assets.generation.example import default_example
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.write import generate_rubric
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.session import Session
from tests.support import writer
from tests.support.server import LoopbackServer


@pytest.fixture(scope="session")
def demo():
    return Path(__file__).parents[2] / "specs" / "demo"


@pytest.fixture(scope="session")
def paper(demo):
    return read_paper(demo / "papers" / "optimistic-bandit")


@pytest.fixture(scope="session")
def long_paper():
    """120 sentences, each of which can be found by its own word."""
    sections = [
        " ".join(
            f"We train the network on shard marker{s}x{n}z for many epochs." for n in range(40)
        )
        for s in range(3)
    ]
    return Paper(
        "long",
        "A Long Paper",
        tuple(Section(f"{number}. Method", text) for number, text in enumerate(sections, start=1)),
        addendum="Use the validation split.",
        judge_addendum="For the judge's eyes.",
    )


@pytest.fixture
def with_model(tmp_path):
    """Run `work(model)` against a loopback server; gives its result and the requests."""

    def run(work, respond=writer.respond, **config):
        async def session(server):
            async with Session(tmp_path / "responses", experiment="test", warn=print) as opened:
                model = ModelConfig(
                    model="scripted", base_url=server.base_url, revision="1", **config
                )
                return await work(opened.model(model, stage="generate"))

        with LoopbackServer(respond) as server:
            return asyncio.run(session(server)), server.requests

    return run


@pytest.fixture
def write(with_model):
    def run(paper, setting, respond=writer.respond, max_steps=40, **config):
        given = {"example": default_example(), "skill": "Begin with the tables."}
        options = GenerateOptions(max_steps=max_steps)
        return with_model(
            lambda model: generate_rubric(paper, SETTINGS[setting], model, options, **given),
            respond,
            **config,
        )

    return run
