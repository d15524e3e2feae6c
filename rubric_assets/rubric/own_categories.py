"""Categories of the user's own, each with the evidence that decides it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rubric_assets.rubric.categories import EVIDENCE_OF, evidence_for, with_categories
from rubric_assets.rubric.model import Criterion, Evidence, Rubric


@dataclass(frozen=True)
class OwnCategory:
    name: str
    evidence: Evidence
    description: str = ""

    def given_to(self, criterion: Criterion) -> Criterion:
        is_built_in = EVIDENCE_OF.get(self.name) == self.evidence
        return replace(
            criterion, category=self.name, evidence=None if is_built_in else self.evidence
        )


OwnCategories = Sequence[OwnCategory]
PLANNING = (
    OwnCategory("Paper Observation", "writing", "What an agent took from the paper."),
    OwnCategory("Plan Writing", "writing", "What an agent's plan says."),
)
"""NLPCC's stages before any code is written. Only a version 1 spec does not know them."""


def category_key(label: str) -> str:
    """Letter case, spacing and emphasis do not tell two categories apart."""
    return " ".join(label.casefold().replace("_", " ").replace("-", " ").strip("*:# ").split())


def find_category(labels: Iterable[str], categories: OwnCategories) -> OwnCategory | None:
    """That of the first label which names one."""
    known = {category_key(category.name): category for category in reversed(categories)}
    keys = map(category_key, labels) if known else ()
    return next((known[key] for key in keys if key in known), None)


def sorted_into(rubric: Rubric, categories: OwnCategories, *, keep_stated: bool = False) -> Rubric:
    if not categories:
        return rubric
    criteria = with_categories(rubric).criteria
    kept = (c if keep_stated and not c.category_inferred else None for c in criteria)
    return replace(
        rubric,
        criteria=tuple(
            k or in_category(c, categories) for k, c in zip(kept, criteria, strict=True)
        ),
    )


def in_category(criterion: Criterion, categories: OwnCategories) -> Criterion:
    """The one that it names; or else, as a guess, the only one that needs the same evidence."""
    if named := find_category([criterion.category or ""], categories):
        return named.given_to(criterion)
    alike = [category for category in categories if category.evidence == evidence_for(criterion)]
    if len(alike) != 1:
        return criterion
    return replace(alike[0].given_to(criterion), category_inferred=True)
