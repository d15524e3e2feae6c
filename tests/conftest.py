import pytest
from click.testing import CliRunner
from hypothesis import settings

from rubric_assets.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rubrics(tmp_path, monkeypatch):
    """Run the command in this process, with `tmp_path` as the project folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )
