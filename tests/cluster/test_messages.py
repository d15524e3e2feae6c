"""What a user is told when there is no cluster to use."""

import socket

import pytest

pytest.importorskip("dagster_celery")

from rubric_assets.defs.cluster import servers
from rubric_assets.errors import InputError


def test_missing_programs_are_named_with_the_way_to_install_them(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(servers, "_DEBIAN_POSTGRES", tmp_path)
    with pytest.raises(InputError, match=r"(?s)needs redis-server and postgres .*apt install"):
        servers.require_programs()

    (tmp_path / "16" / "bin").mkdir(parents=True)
    (tmp_path / "16" / "bin" / "postgres").touch()
    with pytest.raises(InputError, match="needs redis-server on"):
        servers.require_programs()


def test_a_cluster_that_is_down_is_named_without_its_password(rubrics, small, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("RUBRICS_BROKER_URL", f"redis://:hunter2@{address}/0")
        result = rubrics("run", small.spec_path)

    assert result.exit_code == 1
    assert f"cannot reach the cluster at redis://:**@{address}/0" in result.stderr
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    ("url", "advice"),
    [("localhost:6379", "a URL like redis://"), ("redis://:hunter2/x@host/0", "percent-encode")],
)
def test_a_wrong_broker_url_is_explained(rubrics, small, monkeypatch, url, advice):
    monkeypatch.setenv("RUBRICS_BROKER_URL", url)
    result = rubrics("run", small.spec_path)

    assert result.exit_code == 1
    assert advice in result.stderr
    assert "hunter2" not in result.output
