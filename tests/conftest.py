import pytest
from click.testing import CliRunner
from hypothesis import settings

from rubric_assets.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """Tests touch neither the user's cache, nor their Dagster instance, nor their endpoint."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RUBRICS_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in ("DAGSTER_HOME", "OPENAI_API_KEY", "OPENAI_BASE_URL", "RUBRICS_BROKER_URL"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def rubrics(tmp_path, monkeypatch):
    """Run the command in this process, with `tmp_path` as the project folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


@pytest.fixture
def small(tmp_path):
    from tests.support.projects import SmallProject

    return SmallProject(tmp_path)


@pytest.fixture
def endpoint():
    from tests.support.projects import respond
    from tests.support.server import LoopbackServer

    with LoopbackServer(respond) as server:
        yield server
