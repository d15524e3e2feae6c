import pytest

from tests.support.embedder import WordEmbedder


@pytest.fixture(autouse=True, scope="module")
def word_embedder():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rubric_assets.embedding.CachedEmbedder.embed", WordEmbedder.embed)
        yield
