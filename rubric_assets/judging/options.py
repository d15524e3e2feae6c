"""The `judge:` section of a spec."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from rubric_assets.errors import InputError
from rubric_assets.files import read_text
from rubric_assets.judging.registry import EVIDENCE_NAMES
from rubric_assets.options import Options, SpecPath, spec_version

if TYPE_CHECKING:
    EvidenceName = str
else:
    EvidenceName = Literal[EVIDENCE_NAMES]

SIMILARITY = "similarity"
_LONGEST_INSTRUCTIONS = 20_000
Baseline = Literal["rating", "g-eval"]


class JudgeOptions(Options):
    model: str | None = None
    """An entry of `models`. None, or `similarity`, is the weak baseline that needs no key."""
    evidence: EvidenceName = "passages"
    """`repository`: the judge reads it, and can ask for more; the default from `version: 2`.
    `passages`: the best passages. `files`: the ten most relevant files, as in the study."""
    instructions: SpecPath | None = None
    """A text file with your own rules for a verdict, in place of the built-in ones."""
    code_only: bool = False
    """Judge only the criteria that code decides, such as Code Development."""
    reference: bool = True
    """Judge the reference rubric too. Correlations need its scores."""
    only: tuple[str, ...] = ()
    """Judge just these: settings, imports or `reference`. By default, every rubric."""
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

    _instructions_text: str | None = PrivateAttr(default=None)

    @property
    def instructions_text(self) -> str | None:
        return self._instructions_text

    @property
    def choices(self) -> dict[str, Any]:
        """All that the user chose for verdicts and scores, but for the models."""
        models, scope = {"model", "panel", "escalate_to"}, {"baselines", "reference", "only"}
        chosen = self.model_dump(exclude={*models, *scope, "instructions"})
        return chosen | ({"instructions": self.instructions_text} if self.instructions else {})

    @property
    def voters(self) -> list[str]:
        """The models that vote; none for the similarity judge."""
        if self.model is None or self.model == SIMILARITY:
            return []
        return list(dict.fromkeys([self.model, *self.panel]))

    @property
    def model_names(self) -> list[str]:
        return list(dict.fromkeys([*self.voters, *filter(None, [self.escalate_to])]))

    def takes(self, setting: str) -> bool:
        """A reviewed version goes with the rubric that it was made from."""
        names = {setting, setting.removesuffix("-reviewed")}
        if "reference" in names and not self.reference:
            return False
        return not self.only or not names.isdisjoint(self.only)

    @field_validator("model")
    @classmethod
    def _similarity_in_any_case(cls, name: str | None) -> str | None:
        return SIMILARITY if name and name.lower() == SIMILARITY else name

    @model_validator(mode="before")
    @classmethod
    def _repository_by_default(cls, given: Any) -> Any:
        if not isinstance(given, dict) or spec_version() < 2:
            return given
        said = {str(key).lower(): value for key, value in given.items() if value is not None}
        has_model = str(said.get("model", SIMILARITY)).lower() != SIMILARITY
        needs_passages = said.get("grouped") or said.get("more_evidence")
        if has_model and not needs_passages and "evidence" not in said:
            return given | {"evidence": "repository"}
        return given

    @model_validator(mode="after")
    def _read_instructions(self) -> Self:
        if self.instructions and self._instructions_text is None:
            try:
                text = read_text(self.instructions, limit_mb=1).replace("\r\n", "\n").strip()
            except InputError as error:
                raise ValueError(str(error)) from None
            if not 0 < len(text) <= _LONGEST_INSTRUCTIONS:
                raise ValueError(
                    f"{self.instructions}: the judge's instructions have {len(text):,} "
                    f"characters; write from 1 to {_LONGEST_INSTRUCTIONS:,}"
                )
            self._instructions_text = text
        return self

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not self.voters and self.evidence not in ("passages", "files"):
            raise ValueError(f"`evidence: {self.evidence}` needs a language model: set `model`")
        of_a_panel = ("repeats", "panel", "escalate_to")
        for key in ("grouped", "more_evidence", *of_a_panel, "baselines", "instructions"):
            if not self.voters and getattr(self, key) != JudgeOptions.model_fields[key].default:
                raise ValueError(f"`{key}` needs a language model as the judge: set `model`")
        if self.evidence != "passages" and (self.grouped or self.more_evidence):
            raise ValueError("`grouped` and `more_evidence` need `evidence: passages`")
        return self


class EvaluationOptions(Options):
    """The `judge_eval:` section: labelled gradings to score the judge against."""

    path: SpecPath
    """Holds <paper>/<n>/grading/expected_result.json."""
    submissions: SpecPath | None = None
    """Holds <paper>/<n>/submission, or an archive of that name, if not beside the gradings."""
