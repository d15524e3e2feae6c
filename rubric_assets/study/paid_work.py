"""The shapes in which paid work is stored, besides a written rubric."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rubric_assets.judging.verdicts import Judgment
from rubric_assets.llm.interface import Message
from rubric_assets.rubric.model import Rubric

_NOT_JUDGED = "An earlier release read the rubric without this criterion; `--upgrade` judges it."


@dataclass(frozen=True)
class Distilled:
    text: str
    transcript: tuple[Message, ...]
    call_ids: tuple[str, ...]


@dataclass(frozen=True)
class Verdicts:
    texts: list[str]
    """The criteria as they were judged."""
    judgments: list[Judgment]
    marks: dict[str, str] = field(default_factory=dict)
    """Of the files, for a judge that keeps the verdicts which a change cannot affect."""
    demands: dict[str, str] = field(default_factory=dict)
    """Of the criteria, for the same judge."""

    @classmethod
    def of(cls, rubric: Rubric, judgments: Sequence[Judgment]) -> "Verdicts":
        return cls([criterion.text for criterion in rubric.criteria], list(judgments))

    @property
    def all_failed(self) -> bool:
        return all(judgment.verdict == "error" for judgment in self.judgments)

    @property
    def has_errors(self) -> bool:
        return any(judgment.verdict == "error" for judgment in self.judgments)

    def on(self, rubric: Rubric) -> list[Judgment]:
        """For the rubric as it is read today. A verdict follows its criterion's words."""
        times = Counter(self.texts)
        pairs = list(zip(self.texts, self.judgments, strict=True))
        by_id = {(judgment.criterion_id, text): judgment for text, judgment in pairs}
        by_text = {text: judgment for text, judgment in pairs if times[text] == 1}
        missing = Judgment("", "error", _NOT_JUDGED)
        return [
            replace(by_id.get((c.id, c.text)) or by_text.get(c.text, missing), criterion_id=c.id)
            for c in rubric.criteria
        ]


@dataclass(frozen=True)
class VariantVerdicts:
    """The mappings are by the variant's name."""

    original: Verdicts
    descriptions: dict[str, str]
    changed: dict[str, list[Judgment]] = field(default_factory=dict)
    """The judgments that are not the original's."""
    not_asked: dict[str, int] = field(default_factory=dict)
    call_ids: dict[str, list[str]] = field(default_factory=dict)

    @property
    def has_errors(self) -> bool:
        return self.original.has_errors or any(self.of_variant(n).has_errors for n in self.changed)

    def of_variant(self, name: str) -> Verdicts:
        changed = {judgment.criterion_id: judgment for judgment in self.changed[name]}
        judgments = [changed.get(j.criterion_id, j) for j in self.original.judgments]
        return replace(self.original, judgments=judgments)
