"""What an audit says, as plain values. `--json` prints these, and the page is drawn from them."""

from dataclasses import dataclass
from typing import Literal

from rubric_assets.judging.verdicts import Finding
from rubric_assets.rubric.model import Note, Verdict

Outcome = Literal["upheld", "withdrawn", "unsure"]
Effect = Literal["major", "moderate", "minor"]
GENERATOR = "rubric-assets statement"
"""Stands near the top of every format, so that a later audit does not take one for evidence."""


@dataclass(frozen=True)
class Cited:
    path: str
    start_line: int
    end_line: int
    quote: str
    holds: bool
    """The quote is in the file."""
    first_line: int = 0
    lines: tuple[str, ...] = ()
    """The cited lines with their surroundings, from `first_line`."""
    url: str | None = None


@dataclass(frozen=True)
class SecondCheck:
    outcome: Outcome
    reasoning: str
    summary: str = ""
    effect: Effect = "minor"
    """On the paper's results or claims."""
    same_as: str | None = None
    """The id of an earlier finding with the same cause."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A criterion with its verdict, or something that the pass from the code's side found."""

    id: str
    text: str
    finding: Finding | Literal["unmentioned"] | None
    reasoning: str
    citations: tuple[Cited, ...] = ()
    verdict: Verdict | None = None
    """None outside the rubric, as are `category` and `share`."""
    category: str | None = None
    share: float | None = None
    context: tuple[str, ...] = ()
    """In a tree, the branches above it."""
    quote: str = ""
    place: str = ""
    doubtful: bool = False
    check: SecondCheck | None = None
    call_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Progress:
    """Of one category's weight."""

    category: str
    label: str
    met: float | None
    """None where none of it was judged."""
    judged: float
    criteria: int
    criteria_met: int


@dataclass(frozen=True)
class Spent:
    calls: int
    input_tokens: int
    output_tokens: int
    tokens_estimated: bool
    """Some reply came without its token counts."""
    cost_usd: float | None


@dataclass(frozen=True, kw_only=True)
class Statement:
    generator: str = GENERATOR
    version: int = 1
    paper: dict[str, str]
    repository: dict[str, str | bool | None]
    score: float | None
    """A criterion with no verdict counts as failed."""
    judged_share: float
    progress: tuple[Progress, ...]
    findings: tuple[Entry, ...]
    """Every criterion, the heaviest first."""
    unscored: tuple[Entry, ...]
    notes: tuple[Note, ...]
    limits: tuple[str, ...]
    """What was not read or not done, in sentences."""
    skipped: tuple[dict[str, str], ...]
    rubric: Literal["written", "given"]
    model: str
    date: str
    spent: Spent
    call_ids: tuple[str, ...]
