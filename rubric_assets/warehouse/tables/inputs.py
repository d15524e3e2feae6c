"""Tables of what the user brought."""

from dataclasses import dataclass, field
from typing import Annotated

from rubric_assets.warehouse.tables.row import CandidateName, PaperId, Row


@dataclass(frozen=True, kw_only=True)
class PaperRow(Row):
    """One parsed paper."""

    table = "papers"
    paper: PaperId
    title: Annotated[str, "The title found in the paper."]
    format: Annotated[str, "The file format that it was read from."]
    topic: Annotated[str, "From the spec or the paper's metadata, else inferred."]
    topic_inferred: Annotated[bool, "True when the topic was guessed from the text."]
    n_sections: Annotated[int, "Number of sections."]
    n_words: Annotated[int, "Number of words, without the references."]
    addendum: Annotated[str, "Clarifications for whoever reproduces the paper."]
    judge_addendum: Annotated[str, "Clarifications for the judge alone."]
    unread: Annotated[list[str], "What the document shows and the text lacks."] = field(
        default_factory=list
    )
    content_hash: Annotated[str, "Hash of the parsed paper."]


@dataclass(frozen=True, kw_only=True)
class SectionRow(Row):
    """One section of a paper."""

    table = "sections"
    paper: PaperId
    position: Annotated[int, "Reading order, from 0."]
    heading: Annotated[str, "The section's heading."]
    text: Annotated[str, "The section's text."]


@dataclass(frozen=True, kw_only=True)
class CandidateRow(Row):
    """One repository or document to be judged."""

    table = "candidates"
    paper: PaperId
    candidate: CandidateName
    system: Annotated[str, "What made the candidate."]
    synthetic: Annotated[bool, "True for a rung of the damage ladder, which we made."]
    n_files: Annotated[int, "Files read as evidence."]
    n_skipped: Annotated[int, "Entries in skipped_files."]
    content_hash: Annotated[str, "Hash of the files read."]


@dataclass(frozen=True, kw_only=True)
class SkippedFileRow(Row):
    """A file or folder of a candidate that is not evidence."""

    table = "skipped_files"
    paper: PaperId
    candidate: CandidateName
    path: Annotated[str, "Relative to the candidate's root."]
    reason: Annotated[str, "Why it was skipped."]
