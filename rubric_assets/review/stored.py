"""Imported reviews: one numbered file each under `reviews/<experiment>/<paper>/`."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from rubric_assets.errors import InputError
from rubric_assets.files import read_text, write_atomic
from rubric_assets.rubric.documents import load_json
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.validation import MAX_MB, validate

_FORMAT_VERSION = 1
_File = TypeVar("_File", bound=BaseModel)


@dataclass(frozen=True)
class ReviewedRubric:
    parent_id: str
    """The id of the original, which is version 1."""
    version: int
    rubric: Rubric
    source: str
    """The name of the sheet that was imported."""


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


class _RubricFile(BaseModel):
    parent_id: str
    version: int
    source: str
    rubric: Rubric
    """Field for field: our file readers trim texts, which would lose their stored calls."""


class _VerdictsFile(BaseModel):
    verdicts: list[ReviewedVerdict]


def reviewed_rubrics(reviews_dir: Path, experiment: str, paper: str) -> list[ReviewedRubric]:
    """Every reviewed version, oldest first."""
    found = []
    for path in _files(reviews_dir / experiment / paper, "rubric"):
        stored = _load(path, _RubricFile)
        validate(stored.rubric, str(path))
        found.append(ReviewedRubric(stored.parent_id, stored.version, stored.rubric, stored.source))
    return found


def corrected_verdicts(reviews_dir: Path, experiment: str, paper: str) -> list[ReviewedVerdict]:
    """The latest review of each verdict."""
    latest = {
        (c.rubric_id, c.candidate, c.candidate_hash, c.criterion_id, c.criterion_text): c
        for path in _files(reviews_dir / experiment / paper, "verdicts")
        for c in _load(path, _VerdictsFile).verdicts
    }
    return list(latest.values())


@dataclass(frozen=True)
class PaperReviews:
    """Adds reviews of one paper. A file, once written, is never changed."""

    reviews_dir: Path
    experiment: str
    paper: str

    def add_rubric(self, rubric: Rubric, exported_from: str, source: str) -> tuple[str, bool]:
        """The id of the version that holds this rubric, and whether it is new."""
        parent_id = re.sub(r"@v\d+$", "", exported_from)
        with self._lock():
            stored = reviewed_rubrics(self.reviews_dir, self.experiment, self.paper)
            versions = [review for review in stored if review.parent_id == parent_id]
            for review in versions:
                if rubric_digest(review.rubric) == rubric_digest(rubric):
                    return f"{parent_id}@v{review.version}", False
            version = max((review.version for review in versions), default=1) + 1
            origin = {"parent_id": parent_id, "version": version, "exported_from": exported_from}
            self._write("rubric", source, origin | {"rubric": asdict(rubric)})
        return f"{parent_id}@v{version}", True

    def add_verdicts(
        self, corrections: Sequence[ReviewedVerdict], source: str
    ) -> list[ReviewedVerdict]:
        """Store those that are not in force already, and return them."""
        with self._lock():
            in_force = set(corrected_verdicts(self.reviews_dir, self.experiment, self.paper))
            new = [correction for correction in corrections if correction not in in_force]
            if new:
                self._write("verdicts", source, {"verdicts": [asdict(each) for each in new]})
        return new

    def _lock(self) -> FileLock:
        self.reviews_dir.mkdir(parents=True, exist_ok=True)
        return FileLock(self.reviews_dir / ".lock")

    def _write(self, kind: str, source: str, content: dict[str, Any]) -> None:
        folder = self.reviews_dir / self.experiment / self.paper
        number = max(map(_number, _files(folder, kind)), default=0) + 1
        stamp = {
            "format_version": _FORMAT_VERSION,
            "source": source,
            "imported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        text = json.dumps(stamp | content, indent=2, ensure_ascii=False)
        write_atomic(folder / f"{kind}-{number:04}.json", text + "\n")


def _files(folder: Path, kind: str) -> list[Path]:
    paths = (p for p in folder.glob(f"{kind}-*.json") if re.fullmatch(rf"{kind}-\d+", p.stem))
    return sorted(paths, key=_number)


def _number(path: Path) -> int:
    return int(path.stem.rpartition("-")[2])


def _load(path: Path, model: type[_File]) -> _File:
    document = load_json(read_text(path, MAX_MB), str(path))
    if not isinstance(document, dict) or document.get("format_version") != _FORMAT_VERSION:
        raise InputError(
            f"{path}: not a review of format version {_FORMAT_VERSION}; "
            "if a newer release wrote it, upgrade rubric-assets"
        )
    try:
        return model.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
