"""The `metrics:` section of a spec."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from rubric_assets.embedding import DEFAULT_EMBEDDING
from rubric_assets.options import Options, spec_version

STUDY_THRESHOLD = 0.7
SAMPLE_SIZE = 80


class MetricOptions(Options):
    """How a rubric's criteria are matched with its reference's, and which scores are ranked."""

    embedding: str = Field(default=DEFAULT_EMBEDDING, min_length=1)
    """A sentence-transformers model. Thresholds do not carry from one model to another."""
    thresholds: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field(
        default=(0.65, STUDY_THRESHOLD, 0.75), min_length=1
    )
    """Cosines from which two criteria match. Headlines use 0.7 if listed, else the middle one."""
    model: str | None = None
    """The entry of `models` that reads each rubric beside its reference, for `covered`."""
    sample: int = Field(default=SAMPLE_SIZE, ge=2)
    """The most criteria of each side that it is asked about, drawn by weight."""
    min_judged: float = Field(default=0, ge=0, le=1)
    """Rankings and agreement leave out a score with less of its weight judged. Version 2: 0.5."""
    missing_submission: Literal["zero", "exclude"] = "zero"
    """In the leaderboard of systems, a paper with no submission scores 0, or is left out."""

    @model_validator(mode="before")
    @classmethod
    def _version_2_defaults(cls, given: Any) -> Any:
        if spec_version() < 2 or not isinstance(given, dict):
            return given
        stated = {str(key).lower() for key, value in given.items() if value is not None}
        return given if "min_judged" in stated else given | {"min_judged": 0.5}

    @field_validator("thresholds")
    @classmethod
    def _distinct_and_sorted(cls, thresholds: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(thresholds)))

    @property
    def headline_threshold(self) -> float:
        if STUDY_THRESHOLD in self.thresholds:
            return STUDY_THRESHOLD
        return self.thresholds[(len(self.thresholds) - 1) // 2]
