"""A parsed paper, and where it came from."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from rubric_assets.files import digest


@dataclass(frozen=True)
class Section:
    heading: str
    text: str


@dataclass(frozen=True)
class Paper:
    id: str
    title: str
    sections: tuple[Section, ...]
    """In reading order, with tables and captions, without the references."""
    format: str = "markdown"
    addendum: str = ""
    """Clarifications for whoever reproduces the paper."""
    judge_addendum: str = ""
    """Clarifications for the judge alone."""
    files: tuple[Path, ...] = field(default=(), compare=False, kw_only=True)
    """Every file that it was read from: the document, what that inputs, and those beside it."""
    absent: tuple[Path, ...] = field(default=(), compare=False, kw_only=True)
    """Files that it would have been read from, had they been there."""
    unread: tuple[str, ...] = ()
    """What the document shows and the text lacks, in short sentences."""

    @cached_property
    def text(self) -> str:
        sections = (f"## {section.heading}\n\n{section.text}" for section in self.sections)
        return "\n\n".join([f"# {self.title}", *sections])

    @cached_property
    def digest(self) -> str:
        content = asdict(self)
        del content["files"], content["absent"]
        if not self.unread:
            del content["unread"]
        return digest(content)


@dataclass(frozen=True)
class PaperSource:
    """A paper found on disk and not yet read."""

    id: str
    path: Path
    """The paper's folder, or its loose file."""
    reference: Path | None = None
    """The rubric file beside it."""
    topic: str | None = None
    """As its metadata or its place in a `domain/paper` layout gives it."""
