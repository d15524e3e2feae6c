import pytest

from tests.support.asking import Asker
from tests.support.server import LoopbackServer


@pytest.fixture(autouse=True)
def no_keys_and_short_waits(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    monkeypatch.setattr("rubric_assets.llm.caller._FIRST_WAIT_S", 0.001)
    monkeypatch.setattr("rubric_assets.llm.batch.QUIET_S", 0.01)


@pytest.fixture
def asker(tmp_path):
    return Asker(tmp_path / "responses")


@pytest.fixture
def server():
    with LoopbackServer() as server:
        yield server
