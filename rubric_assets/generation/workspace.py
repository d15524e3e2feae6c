"""The agent's files. They live in memory, so no path can lead anywhere else."""

import posixpath
from collections.abc import Sequence

from pydantic import ValidationError

from rubric_assets.generation.checklist import Checklist, Item, as_json, require_criteria
from rubric_assets.generation.passages import cut
from rubric_assets.llm.parsing import read_json

PAPER, EXAMPLE, RUBRIC = "paper.md", "example.json", "rubric.json"
MAX_FILES = 50
MAX_FILE_CHARACTERS = 1_000_000
_MAX_HITS = 20
_HIT_MARGIN = 120
_MAX_FAULTS = 8


class ToolError(ValueError):
    """Told to the agent, which goes on."""


def faults(error: ValidationError) -> str:
    """Positions count from 1, as the agent counts its criteria."""
    return "; ".join(
        " ".join(str(key + 1 if isinstance(key, int) else key) for key in fault["loc"])
        + f": {fault['msg']}"
        for fault in error.errors()[:_MAX_FAULTS]
    )


class Workspace:
    def __init__(
        self,
        paper: Sequence[str],
        example: str | None,
        part_tokens: int,
        schema: type[Checklist] = Checklist,
    ) -> None:
        self.unread = list(range(1, len(paper) + 1))
        """The parts of the paper that the agent has not been shown."""
        self._paper, self._schema = paper, schema
        self._part_tokens = part_tokens
        self._files = {PAPER: "\n\n".join(paper), **({EXAMPLE: example} if example else {})}

    def listing(self) -> str:
        counts = {name: len(self._parts(name)) for name in self._files}
        return "\n".join(
            name if count == 1 else f"{name} ({count} parts)" for name, count in counts.items()
        )

    def read(self, path: str, part: int = 1) -> str:
        name = self._existing(path)
        parts = self._parts(name)
        if not 1 <= part <= len(parts):
            raise ToolError(f"{name} has parts 1 to {len(parts)}")
        if len(parts) == 1:
            return parts[0]
        return f"[{name}, part {part} of {len(parts)}]\n{parts[part - 1]}"

    def mark_shown(self, path: str, part: int) -> None:
        if _name(path) == PAPER and part in self.unread:
            self.unread.remove(part)

    def search(self, query: str) -> str:
        hits = [
            f"{name}, part {number}: {line[max(0, at - _HIT_MARGIN) : at + _HIT_MARGIN]}"
            for name in self._files
            for number, part in enumerate(self._parts(name), start=1)
            for line in part.splitlines()
            if (at := line.lower().find(query.lower())) >= 0
        ]
        shown = cut("\n".join(hits[:_MAX_HITS]), self._part_tokens)[0].splitlines()
        return "\n".join([f"{len(hits)} lines match; {len(shown)} shown.", *shown])

    def write(self, path: str, content: str) -> str:
        name = _name(path)
        if name in (PAPER, EXAMPLE):
            raise ToolError(f"{name} is read-only")
        if len(content) > MAX_FILE_CHARACTERS or len({*self._files, name}) > MAX_FILES:
            raise ToolError(f"the limit is {MAX_FILES} files of {MAX_FILE_CHARACTERS} characters")
        self._files[name] = content
        return f"Saved {name}."

    def edit(self, path: str, old: str, new: str) -> str:
        content = self._files[self._existing(path)]
        if (count := content.count(old)) != 1:
            raise ToolError(f"`old` must occur exactly once, and occurs {count} times")
        return self.write(path, content.replace(old, new))

    def add(self, items: Sequence[Item]) -> str:
        combined = [*(self._checklist().criteria if RUBRIC in self._files else []), *items]
        self.write(RUBRIC, as_json(combined))
        return f"{RUBRIC} now has {len(combined)} criteria."

    def criteria(self) -> list[Item]:
        """Raises ToolError unless rubric.json holds a valid rubric."""
        checklist = self._checklist()
        try:
            require_criteria(checklist)
        except ValueError as error:
            raise ToolError(f"{RUBRIC} is not valid: {error}") from error
        return checklist.criteria

    def check(self) -> str:
        try:
            return f"{RUBRIC} is valid, with {len(self.criteria())} criteria."
        except ToolError as error:
            return f"{error}."

    def progress(self) -> str:
        reading = "You have read all of the paper."
        if self.unread:
            reading = f"Parts left to read: {len(self.unread)}; the next is {self.unread[0]}."
        return f"{reading} {self.check()[:100]}"

    def _checklist(self) -> Checklist:
        if RUBRIC not in self._files:
            raise ToolError(f"{RUBRIC} has not been written")
        try:
            document = read_json(self._files[RUBRIC])
            return self._schema.model_validate(
                {"criteria": document} if isinstance(document, list) else document
            )
        except ValidationError as error:
            raise ToolError(f"{RUBRIC} is not valid: {faults(error)}") from error
        except ValueError as error:
            raise ToolError(f"{RUBRIC} is not valid JSON: {error}") from error

    def _existing(self, path: str) -> str:
        name = _name(path)
        if name not in self._files:
            raise ToolError(f"there is no file {name}; there are {', '.join(self._files)}")
        return name

    def _parts(self, name: str) -> Sequence[str]:
        return self._paper if name == PAPER else cut(self._files[name], self._part_tokens)


def _name(path: str) -> str:
    name = posixpath.normpath(path.strip().replace("\\", "/"))
    if name.startswith("/") or name.split("/")[0] in ("..", ".") or len(name) > 100:
        raise ToolError(f"use the name of a file inside the workspace, such as {RUBRIC}")
    return name
