"""The `trust:` section of a spec."""

from pydantic import Field

from rubric_assets.options import Options

DEFAULT_VARIANTS = 20
DEFAULT_RUNGS = 4


class TrustOptions(Options):
    """Damage a good repository in known ways, and see whether each rubric notices."""

    candidate: str | dict[str, str]
    """The good repository: one candidate's name for every paper, or a name by paper."""
    seed: int = Field(default=0, ge=0)
    """The same seed, paper and repository always give the same variants."""
    variants: int = Field(default=DEFAULT_VARIANTS, ge=10, le=200)
    """Single changes to make, at most. Ten give one of each kind."""
    rungs: int = Field(default=DEFAULT_RUNGS, ge=2, le=20)
    """Rungs of the ladder, at most. Each holds all the damage of the one before."""
    exact: bool = False
    """Judge again every criterion whose evidence changed, even past five judgings' worth."""
    rungs_as_candidates: bool = False
    """Also use the rungs in the extrinsic evaluation, marked as synthetic and reported apart."""

    def candidate_of(self, paper: str) -> str | None:
        return self.candidate if isinstance(self.candidate, str) else self.candidate.get(paper)
