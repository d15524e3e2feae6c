import pytest


@pytest.fixture(autouse=True)
def _own_index_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "rubric_assets.judging.evidence.cache.cache_dir", lambda: tmp_path / "cache"
    )
