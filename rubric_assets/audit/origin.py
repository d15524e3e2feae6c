"""Which commit a repository is, and where its lines can be seen."""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from rubric_assets.corpus.discovery import CANDIDATE_SIDECAR
from rubric_assets.corpus.repository import Repository
from rubric_assets.corpus.sidecars import read_sidecar
from rubric_assets.files import decode

# A file's address, and what is added to it for a range of lines.
_HOSTS = {
    "github.com": ("blob", "?plain=1#L{}-L{}"),
    "gitlab.com": ("-/blob", "?plain=1#L{}-{}"),
    "bitbucket.org": ("src", "#lines-{}:{}"),
    "codeberg.org": ("src/commit", "?display=source#L{}-L{}"),
}
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/@]+@)?(?:www\.)?([\w.-]+)(?::\d+/|[:/])([\w./-]+)")
_TIMEOUT_S = 60


@dataclass(frozen=True)
class Origin:
    remote: str = field(default="", repr=False)
    """As git has it, perhaps with a credential."""
    commit: str | None = None
    committed: Mapping[str, bool] = field(default_factory=dict)
    """The files that are as in the commit, and whether their lines are numbered as we read them."""
    prefix: str = ""
    """From the root of the commit to the folder that was read."""

    @property
    def url(self) -> str | None:
        """Only on a known host: another address may be private."""
        found = _REMOTE.fullmatch(self.remote)
        if not found or found[1].lower() not in _HOSTS:
            return None
        return f"https://{found[1].lower()}/{found[2].strip('/').removesuffix('.git')}"

    def permalink(self, path: str, start: int, end: int) -> str | None:
        if not self.url or path not in self.committed:
            return None
        files, lines = _HOSTS[self.url.split("/")[2]]
        address = f"{self.url}/{files}/{self.commit}/{quote(self.prefix + path)}"
        return address + lines.format(start, end) if self.committed[path] else address


def origin_of_checkout(url: str, commit: str, folder: Path, repository: Repository) -> Origin:
    remote = _remote(Path(url)) if Path(url).is_absolute() else url
    committed = {path: same_lines for path, _, same_lines in _on_disk(folder, repository)}
    return Origin(remote, commit, committed)


def origin_of_folder(folder: Path, repository: Repository) -> Origin:
    """From what `rubrics add` noted beside it, or else from git."""
    sidecar = folder.resolve().parent / (folder.resolve().name + CANDIDATE_SIDECAR)
    noted = read_sidecar(sidecar if sidecar.is_file() else None)
    if re.fullmatch(r"[0-9a-f]{7,64}", noted.get("commit", "")):
        return origin_of_checkout(noted.get("git", ""), noted["commit"], folder, repository)
    commit = _git(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    # `git status` would run the filters that the repository's own settings name.
    listing = re.findall(r"blob (\w+)\t([^\0]+)", _git(folder, "ls-tree", "-r", "-z", "HEAD"))
    blobs = {path: blob for blob, path in listing}
    if not blobs.keys() & repository.files.keys():
        return Origin()
    committed = {
        path: same_lines
        for path, data, same_lines in _on_disk(folder, repository)
        if _is_blob(data, blobs.get(path, ""))
    }
    return Origin(_remote(folder), commit, committed, _git(folder, "rev-parse", "--show-prefix"))


def _on_disk(folder: Path, repository: Repository) -> Iterator[tuple[str, bytes, bool]]:
    """A notebook, or a log that was shortened, has other lines than its file."""
    for path, text in repository.files.items():
        if (folder / path).is_file():
            data = (folder / path).read_bytes()
            lines = decode(data).rstrip().count("\n")
            yield path, data, not path.endswith(".ipynb") and lines == text.rstrip().count("\n")


def _is_blob(data: bytes, blob: str) -> bool:
    kind = "sha1" if len(blob) == 40 else "sha256"
    forms = (data, data.replace(b"\r\n", b"\n"))
    return any(hashlib.new(kind, b"blob %d\0%b" % (len(f), f)).hexdigest() == blob for f in forms)


def _remote(folder: Path) -> str:
    return _git(folder, "config", "--get", "remote.origin.url")


def _git(folder: Path, *arguments: str) -> str:
    """Empty where git is missing, or the folder is none of its."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments],
            env=own | {"GIT_ALLOW_PROTOCOL": "none"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
            check=True,
        ).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""
