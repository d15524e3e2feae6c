import pytest

from rubric_assets.corpus.reading import read_paper
from tests.corpus.builders import write


@pytest.fixture
def read(tmp_path):
    """Read `content` as the paper `name`."""
    return lambda name, content: read_paper(write(tmp_path, {name: content}) / name)
