"""Imported reviews: one numbered file each under `reviews/<experiment>/<paper>/`.

What a format 1 file does not say has a default.
"""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from rubric_assets.errors import InputError
from rubric_assets.files import read_text, write_atomic
from rubric_assets.rubric.documents import load_json
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.validation import MAX_MB, validate

_FORMAT_VERSION = 2
UNDATED = datetime.min.replace(tzinfo=UTC)


class Review(BaseModel):
    source: str
    """The name of the sheet that was imported."""
    reviewer: str = Field(default_factory=lambda fields: fields.get("source"))
    imported_at: AwareDatetime = UNDATED
    title: str | None = None
    """The paper's, by which the review follows it to another name."""


class ReviewedRubric(Review):
    parent_id: str
    """The id of the original, which is version 1."""
    parent_hash: str | None = None
    version: int
    exported_from: str = ""
    rubric: Rubric
    """Field for field: our file readers trim texts, which would lose their stored calls."""
    sheet: Rubric | None = None
    """What this reviewer's sheet said, where `rubric` holds the edits of others too."""
    conflicts: list[tuple[str, str]] = Field(default_factory=list)
    """A row's id, and who said what of it."""


@dataclass(frozen=True)
class ReviewedVerdict:
    """A reviewer's verdict, which either corrects the judge's or confirms it."""

    rubric_id: str
    candidate: str
    candidate_hash: str
    criterion_id: str
    criterion_text: str
    verdict: Literal["pass", "fail"]
    note: str
    context: str | None = None
    """Tells the criterion from others of the same text."""
    parent_hash: str | None = None
    settles: tuple[str, ...] = ()
    """What others had said, as the reviewer's sheet showed it."""
    export: str = ""
    """Tells the sheet that it came from, and its copies, from other exports."""

    def is_on(self, name: str, hashes: Container[str], today: Mapping[str, str]) -> bool:
        """It follows the content, unless that is still under the name that it had."""
        stays = self.candidate != name and today.get(self.candidate) == today[name]
        return self.candidate_hash in hashes and not stays


class ReviewedVerdicts(Review):
    verdicts: list[ReviewedVerdict]


_Kind = TypeVar("_Kind", bound=Review)
_STEMS: dict[type[Review], str] = {ReviewedRubric: "rubric", ReviewedVerdicts: "verdicts"}


def reviewed_rubrics(folder: Path) -> list[ReviewedRubric]:
    """Oldest first. A later file may restate a version."""
    found = {}
    for path in _files(folder, ReviewedRubric):
        review = _load(path, ReviewedRubric)
        validate(review.rubric, str(path))
        found[review.parent_id, review.version] = review
    return list(found.values())


def reviewed_verdicts(folder: Path) -> list[ReviewedVerdicts]:
    return [_load(path, ReviewedVerdicts) for path in _files(folder, ReviewedVerdicts)]


def title_in(folder: Path) -> str | None:
    """The title of the paper, as the last review of each kind gives it."""
    last = (_load(path, kind) for kind in _STEMS for path in _files(folder, kind)[-1:])
    return next((review.title for review in last if review.title), None)


def store(folder: Path, review: Review) -> None:
    """A file, once written, is never changed."""
    number = max(map(_number, _files(folder, type(review))), default=0) + 1
    document = {"format_version": _FORMAT_VERSION} | review.model_dump(mode="json")
    text = json.dumps(document, indent=2, ensure_ascii=False)
    write_atomic(folder / f"{_STEMS[type(review)]}-{number:04}.json", text + "\n")


def _files(folder: Path, kind: type[Review]) -> list[Path]:
    paths = (p for p in folder.glob("*.json") if re.fullmatch(rf"{_STEMS[kind]}-\d+", p.stem))
    return sorted(paths, key=_number)


def _number(path: Path) -> int:
    return int(path.stem.rpartition("-")[2])


def _load(path: Path, kind: type[_Kind]) -> _Kind:
    document = load_json(read_text(path, MAX_MB), str(path))
    if not isinstance(document, dict) or document.get("format_version") not in (1, 2):
        raise InputError(
            f"{path}: not a review of format version {_FORMAT_VERSION} or earlier; "
            "if a newer release wrote it, upgrade rubric-assets"
        )
    try:
        return kind.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
