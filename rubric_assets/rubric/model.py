"""A rubric: a checklist, or a weighted tree kept as its leaves and their ancestors."""

from dataclasses import dataclass
from typing import Literal

Category = Literal["Code Development", "Code Execution", "Result Analysis"]
Evidence = Literal["code", "execution", "result", "writing"]
Verdict = Literal["pass", "fail", "error"]
# importance: whole numbers from 1 to 5. tree: weights among siblings.
# points: signed, over the sum of the positive ones. weights: any numbers from 0 up.
Scale = Literal["importance", "tree", "points", "weights"]


@dataclass(frozen=True)
class Branch:
    """An inner node of a tree. Its id is unique in the rubric."""

    id: str
    text: str
    weight: float


@dataclass(frozen=True)
class Criterion:
    id: str
    """Unique in the rubric."""
    text: str
    weight: float
    """As the rubric states it: an importance, points, or a weight among siblings."""
    category: str | None = None
    """A built-in `Category`, or one of the user's own."""
    category_inferred: bool = False
    ancestors: tuple[Branch, ...] = ()
    """From the root down; empty in a checklist."""
    tags: tuple[str, ...] = ()
    quote: str = ""
    """The paper's own words that support it, where its writer gave them."""
    place: str = ""
    """The heading of the section that holds `quote`."""
    evidence: Evidence | None = None
    """What decides a category of the user's own; None for a built-in one."""


@dataclass(frozen=True)
class Note:
    """What a writer reports beside the criteria. It is never graded."""

    kind: Literal["contradiction", "set_aside", "dropped"]
    text: str
    quote: str = ""
    place: str = ""
    other_quote: str = ""
    """In a contradiction, the words that disagree with `quote`."""
    other_place: str = ""


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[Criterion, ...]
    scale: Scale = "importance"
    notes: tuple[Note, ...] = ()
