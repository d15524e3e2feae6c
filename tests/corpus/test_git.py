import subprocess

import pytest

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.discovery import find_candidates
from rubric_assets.corpus.git import checkout, without_credentials
from rubric_assets.errors import InputError
from tests.corpus.builders import write

ATTRIBUTES = "* filter=run export-ignore\n"


@pytest.fixture
def origin(tmp_path):
    """A repository's URL, and the first of its two commits."""
    folder = write(tmp_path / "origin.git", {"a.py": "first\n", ".gitattributes": ATTRIBUTES})

    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@localhost", *arguments]
        return subprocess.check_output(command, cwd=folder, text=True).strip()

    git("init", "-q")
    git("add", ".")
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    git("commit", "-qm", "First")
    git("tag", "v1")
    first = git("rev-parse", "HEAD")
    write(folder, {"a.py": "second\n"})
    git("commit", "-qam", "Second")
    return folder.as_uri(), first


def test_a_commit_by_hash_abbreviation_or_tag(tmp_path, origin):
    url, first = origin
    for commit in (first, first[:7], "v1"):
        assert len(checkout(url, commit, tmp_path / commit)) == 40
        repository = read_repository(tmp_path / commit)
        assert repository.files == {".gitattributes": ATTRIBUTES, "a.py": "first\n"}
        assert repository.skipped == ()


def test_no_filter_or_hook_runs(tmp_path, origin, monkeypatch):
    ran = tmp_path / "ran"
    settings = f'[filter "run"]\nsmudge = touch {ran}\n[core]\nhooksPath = {tmp_path}/hooks\n'
    hooks = ("post-checkout", "post-index-change", "reference-transaction")
    write(tmp_path, {"config": settings} | {f"hooks/{h}": f"#!/bin/sh\ntouch {ran}" for h in hooks})
    for hook in hooks:
        (tmp_path / "hooks" / hook).chmod(0o755)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    checkout(*origin, tmp_path / "c")
    assert (tmp_path / "c" / "a.py").read_text() == "first\n"
    assert not ran.exists()


@pytest.mark.parametrize(
    ("url", "commit", "cause"),
    [
        ("--upload-pack=true", "v1", "not a git URL"),
        ("ext::true", "v1", "not allowed"),
        (None, "--all", "not a commit"),
        (None, "abcdef1", "no such commit"),
    ],
)
def test_a_failure_leaves_nothing(tmp_path, origin, url, commit, cause):
    with pytest.raises(InputError, match=cause):
        checkout(url or origin[0], commit, tmp_path / "out/c")
    assert list(tmp_path.glob("out/*")) == []


def test_credentials_are_left_out_of_messages():
    assert without_credentials("https://me:token@localhost/r.git") == "https://localhost/r.git"


def test_adding_a_candidate_from_git(rubrics, tmp_path, origin):
    url, first = origin
    assert "--commit" in rubrics("add", url, "--candidate-for", "p").stderr
    rubrics("add", url, "--candidate-for", "p", "--commit", first, "--system", "authors")
    (source,) = find_candidates(tmp_path / "data/candidates", "p")
    assert (source.name, source.system) == ("origin", "authors")
    assert read_repository(source.path).files["a.py"] == "first\n"
