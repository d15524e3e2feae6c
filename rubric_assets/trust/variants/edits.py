"""A change is a few edits, each addressed to lines of the original repository."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rubric_assets.corpus.repository import Repository


@dataclass(frozen=True)
class Edit:
    action: Literal["edit", "delete", "move", "create"]
    path: str
    start_line: int | None = None
    """From 1. Both are None where the whole file is meant."""
    end_line: int | None = None
    lines: tuple[str, ...] = ()
    """What stands there afterwards."""
    moved_to: str | None = None

    def covers(self, other: "Edit") -> bool:
        """Nothing is left for `other` to change once this edit is made."""
        if self.path != other.path or self.action not in ("edit", "delete"):
            return False
        if self.action == "delete":
            return other.action != "create"
        return other.action == "edit" and (
            self.span.start <= other.span.start and other.span.stop <= self.span.stop
        )

    @property
    def place(self) -> dict[str, Any]:
        """What is recorded of it."""
        return {name: value for name, value in vars(self).items() if name != "lines"}

    @property
    def span(self) -> slice:
        return slice((self.start_line or 1) - 1, self.end_line)


@dataclass(frozen=True)
class Change:
    description: str
    edits: tuple[Edit, ...]


def replace_lines(path: str, start: int, end: int, lines: Iterable[str] = ()) -> Edit:
    return Edit("edit", path, start, end, tuple(lines))


def replace_columns(line: str, spans: Iterable[tuple[int, int, str]]) -> str:
    for start, end, text in sorted(spans, reverse=True):
        line = line[:start] + text + line[end:]
    return line


def line_edits(path: str, edits: Iterable[Edit]) -> list[Edit]:
    """Those of one file that no wider edit covers, last first so that line numbers stay true."""
    own = {edit for edit in edits if edit.action == "edit" and edit.path == path}
    kept: list[Edit] = []
    for edit in sorted(own, key=lambda edit: (edit.span.start, -edit.span.stop, edit.lines)):
        if not kept or not kept[-1].covers(edit):
            kept.append(edit)
    return kept[::-1]


def edited_text(path: str, text: str, edits: Iterable[Edit]) -> str:
    lines = text.split("\n")
    for edit in line_edits(path, edits):
        lines[edit.span] = edit.lines
    return "\n".join(lines)


def apply(repository: Repository, edits: Sequence[Edit], name: str) -> Repository:
    """The variant shares the text of every untouched file with the original."""
    by_action: dict[str, dict[str, Edit]] = defaultdict(dict)
    for edit in edits:
        by_action[edit.action][edit.path] = edit
    files = dict(repository.files)
    for path in by_action["edit"]:
        files[path] = edited_text(path, files[path], edits)
    for path in by_action["delete"]:
        files.pop(path, None)
    for path, edit in by_action["move"].items():
        files[edit.moved_to or path] = files.pop(path)
    for path, edit in by_action["create"].items():
        files[path] = "\n".join(edit.lines)
    skipped = tuple(entry for entry in repository.skipped if entry.path not in by_action["delete"])
    return Repository(name, dict(sorted(files.items())), skipped)
