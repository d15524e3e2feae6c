"""The `metrics:` section of a spec."""

from typing import Annotated

from pydantic import Field, field_validator

from rubric_assets.embedding import DEFAULT_EMBEDDING
from rubric_assets.options import Options

STUDY_THRESHOLD = 0.7


class MetricOptions(Options):
    """How a rubric's criteria are matched with its reference's."""

    embedding: str = Field(default=DEFAULT_EMBEDDING, min_length=1)
    """A sentence-transformers model. Thresholds do not carry from one model to another."""
    thresholds: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field(
        default=(0.65, STUDY_THRESHOLD, 0.75), min_length=1
    )
    """Cosines from which two criteria match. Headlines use 0.7 if listed, else the middle one."""

    @field_validator("thresholds")
    @classmethod
    def _distinct_and_sorted(cls, thresholds: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(thresholds)))

    @property
    def headline_threshold(self) -> float:
        if STUDY_THRESHOLD in self.thresholds:
            return STUDY_THRESHOLD
        return self.thresholds[(len(self.thresholds) - 1) // 2]
