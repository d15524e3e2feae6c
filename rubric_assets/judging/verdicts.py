"""What a judge says of one criterion."""

from dataclasses import dataclass
from typing import Literal

from rubric_assets.rubric.model import Verdict

Finding = Literal["met", "differs", "absent", "not_shown"]


@dataclass(frozen=True)
class Citation:
    path: str
    start_line: int
    """From 1. Both lines are 0 when the quote is not in the file."""
    end_line: int
    quote: str
    holds: bool


@dataclass(frozen=True)
class Judgment:
    criterion_id: str
    verdict: Verdict
    reasoning: str
    citations: tuple[Citation, ...] = ()
    unsupported: bool = False
    """A pass with no citation that holds."""
    agreement: float | None = None
    """The share of the votes that the verdict got; None with one vote."""
    escalated: bool = False
    finding: Finding | None = None
    """None from a judge that does not tell these apart."""
    doubtful: bool = False
    call_ids: tuple[str, ...] = ()
