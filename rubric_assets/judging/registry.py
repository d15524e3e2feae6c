"""The ways of judging with a model. A new one is an `Examiner` and a line here."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rubric_assets.judging.examiner import Examiner

_EXAMINERS = {
    "repository": "reading.examiner:RepositoryExaminer",
    "passages": "retrieving:PassageExaminer",
    "files": "retrieving:PassageExaminer",
}
EVIDENCE_NAMES = tuple(_EXAMINERS)


def examiner_class(evidence: str) -> "type[Examiner]":
    found: type[Examiner] = resolve_name(f"{__package__}.{_EXAMINERS[evidence]}")
    return found
