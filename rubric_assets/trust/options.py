"""The `trust:` section of a spec."""

from typing import Literal, get_args

from pydantic import Field, field_validator

from rubric_assets.options import Options, spec_version

DEFAULT_VARIANTS = 20
DEFAULT_RUNGS = 4

ChangeKind = Literal[
    "flip_sign",
    "swap_order",
    "drop_term",
    "drop_mask",
    "hollow_function",
    "change_hyperparameter",
    "remove_component",
    "drop_experiment",
    "remove_results",
    "readme_only",
    "reformat",
    "rename_locals",
    "move_files",
    "strip_comments",
]
KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
KINDS_OF_VERSION_1 = KINDS[KINDS.index("hollow_function") :]


class TrustOptions(Options):
    """Damage a good repository in known ways, and see whether each rubric notices."""

    candidate: str | dict[str, str]
    """The good repository: one candidate's name for every paper, or a name by paper."""
    seed: int = Field(default=0, ge=0)
    """The same seed, paper and repository always give the same variants."""
    variants: int = Field(default=DEFAULT_VARIANTS, ge=1, le=200)
    """Single changes to make, at most. The kinds take turns."""
    kinds: tuple[ChangeKind, ...] = Field(
        default_factory=lambda: KINDS if spec_version() > 1 else KINDS_OF_VERSION_1, min_length=1
    )
    """The kinds of change to make. All by default; in `version: 1`, all but the first four."""
    rungs: int = Field(default=DEFAULT_RUNGS, ge=0, le=20)
    """Rungs of the ladder, at most; 0 for none. Each holds all the damage of the one before."""
    exact: bool = False
    """Judge again every criterion whose evidence changed, even past five judgings' worth."""
    rungs_as_candidates: bool = False
    """Also use the rungs in the extrinsic evaluation, marked as synthetic and reported apart."""

    @field_validator("kinds")
    @classmethod
    def _in_our_order(cls, kinds: tuple[ChangeKind, ...]) -> tuple[ChangeKind, ...]:
        """So that reordering the list costs no call."""
        return tuple(kind for kind in KINDS if kind in kinds)

    def candidate_of(self, paper: str) -> str | None:
        return self.candidate if isinstance(self.candidate, str) else self.candidate.get(paper)
