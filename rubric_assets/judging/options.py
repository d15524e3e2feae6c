"""The `judge:` section of a spec."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from rubric_assets.options import Options, SpecPath

SIMILARITY = "similarity"
Baseline = Literal["rating", "g-eval"]


class JudgeOptions(Options):
    model: str | None = None
    """An entry of `models`. None, or `similarity`, is the weak baseline that needs no key."""
    evidence: Literal["passages", "files"] = "passages"
    """Show the judge the best passages, or the ten most relevant files as the study did."""
    code_only: bool = False
    """Judge Code Development criteria alone."""
    errors: Literal["fail", "exclude"] = "fail"
    """Whether a criterion without a verdict counts as failed or is left out of the score."""
    grouped: bool = False
    """Judge criteria that share evidence in one call."""
    more_evidence: bool = False
    """Before a criterion fails, search for what the judge says it has not seen, and ask again."""
    repeats: int = Field(default=1, ge=1, le=25)
    """Votes from each model."""
    panel: tuple[str, ...] = ()
    """Further entries of `models` that vote beside `model`."""
    escalate_to: str | None = None
    """An entry of `models` that decides the doubtful criteria."""
    baselines: tuple[Baseline, ...] = ()
    """Ratings of the whole repository, without a rubric, by `model`."""
    threshold: float = Field(default=0.38, ge=0, le=1)
    """The cosine from which the similarity judge passes a criterion."""

    @property
    def voters(self) -> list[str]:
        """The models that vote; none for the similarity judge."""
        if self.model is None or self.model == SIMILARITY:
            return []
        return list(dict.fromkeys([self.model, *self.panel]))

    @property
    def model_names(self) -> list[str]:
        return list(dict.fromkeys([*self.voters, *filter(None, [self.escalate_to])]))

    @field_validator("model")
    @classmethod
    def _similarity_in_any_case(cls, name: str | None) -> str | None:
        return SIMILARITY if name and name.lower() == SIMILARITY else name

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for key in ("grouped", "more_evidence", "repeats", "panel", "escalate_to", "baselines"):
            if not self.voters and getattr(self, key) != JudgeOptions.model_fields[key].default:
                raise ValueError(f"`{key}` needs a language model as the judge: set `model`")
        if self.evidence == "files" and (self.grouped or self.more_evidence):
            raise ValueError("`grouped` and `more_evidence` need `evidence: passages`")
        return self


class EvaluationOptions(Options):
    """The `judge_eval:` section: labelled gradings to score the judge against."""

    path: SpecPath
    """Holds <paper>/<n>/grading/expected_result.json."""
    submissions: SpecPath | None = None
    """Holds <paper>/<n>/submission, or an archive of that name, if not beside the gradings."""
