import pytest

from tests.audit.script import CODE, PAPER, git, scripted
from tests.support.server import LoopbackServer


@pytest.fixture
def commit(tmp_path):
    """Writes paper.md, and code/ as a clone from a known host."""
    (tmp_path / "paper.md").write_text(PAPER)
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "train.py").write_text(CODE)
    git(tmp_path / "code", "init")
    git(tmp_path / "code", "remote", "add", "origin", "https://me:hunter2@github.com/lab/steps.git")
    git(tmp_path / "code", "add", ".")
    git(tmp_path / "code", "commit", "-m", "first")
    return git(tmp_path / "code", "rev-parse", "HEAD")


@pytest.fixture
def server():
    with LoopbackServer(lambda body: server.script(body)) as server:
        server.script = scripted
        yield server


@pytest.fixture
def audit(rubrics, commit, server):
    def run(*options, paper="paper.md", repo="code"):
        return rubrics(
            "audit", paper, repo, "--model", "m", "--base-url", server.base_url, *options
        )

    return run
