"""The files of a git repository at one commit, with none of its code or settings run."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from rubric_assets.errors import InputError

_TIMEOUT_S = 1800
_SETTINGS = (f"core.hooksPath={os.devnull}", "core.symlinks=false", "core.fsmonitor=false")
_REVISION = re.compile(r"\w[\w./-]*")


def checkout(url: str, commit: str, into: Path) -> str:
    """Create the folder `into`, whole or not at all: no `.git`, submodules or LFS content.

    Returns the commit's full hash.
    """
    shown = without_credentials(url)
    if not url or url.startswith("-"):
        raise InputError(f"{shown!r} is not a git URL")
    if not _REVISION.fullmatch(commit):
        raise InputError(f"{commit!r} is not a commit, a tag or a branch")
    if into.exists():
        raise InputError(f"{into}: it exists already")
    into.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=into.parent) as scratch:
        store, tree = Path(scratch, "git").absolute(), Path(scratch, "tree").absolute()
        try:
            exact = _export(url, commit, store, tree)
        except subprocess.CalledProcessError as error:
            cause = without_credentials(error.stderr.strip().partition("\n")[0])
            raise InputError(f"{shown} at {commit}: {cause or 'no such commit'}") from None
        except subprocess.TimeoutExpired:
            raise InputError(f"{shown}: git did not finish in {_TIMEOUT_S} s") from None
        except FileNotFoundError:
            raise InputError(f"{shown}: git is not installed") from None
        tree.rename(into)
    return exact


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def _export(url: str, commit: str, store: Path, tree: Path) -> str:
    _git(store, "init", "--quiet", "--bare", "--template=")
    # This outranks the repository's own .gitattributes, which could name a filter to run.
    (store / "info").mkdir(exist_ok=True)
    (store / "info" / "attributes").write_text("* -filter -text -ident -working-tree-encoding\n")
    fetch = ("fetch", "--quiet", "--no-recurse-submodules")
    try:
        _git(store, *fetch, "--depth=1", "--", url, commit)
        commit = "FETCH_HEAD"
    except subprocess.CalledProcessError:
        # A server hands out no commit by an abbreviated hash.
        _git(store, *fetch, "--tags", "--", url, "+refs/heads/*:refs/heads/*")
    exact = _git(store, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}")
    tree.mkdir()
    _git(
        store, f"--work-tree={tree}", "read-tree", "--no-recurse-submodules", "--reset", "-u", exact
    )
    return exact


def _git(store: Path, *arguments: str) -> str:
    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in ("GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY")
    }
    return subprocess.run(
        ["git", f"--git-dir={store}", *settings, *arguments],
        env=inherited
        | {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "GIT_TERMINAL_PROMPT": "0"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_TIMEOUT_S,
        check=True,
    ).stdout.strip()
