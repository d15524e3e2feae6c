"""Who said what of each criterion, wherever in the rubric it stands today."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rubric_assets.files import digest
from rubric_assets.review.stored import ReviewedVerdict, ReviewedVerdicts
from rubric_assets.rubric.model import Rubric


@dataclass(frozen=True, eq=False)
class Opinion:
    review: ReviewedVerdicts
    said: ReviewedVerdict

    @property
    def version(self) -> int:
        return name_and_version(self.said.rubric_id)[1]

    def __str__(self) -> str:
        return f"{self.review.reviewer}: {self.said.verdict}"


def opinions_in(reviews: Iterable[ReviewedVerdicts]) -> list[Opinion]:
    return [Opinion(review, said) for review in reviews for said in review.verdicts]


def name_and_version(rubric_id: str) -> tuple[str, int]:
    """`rice/direct/m/0@v2` is version 2 of `direct/m/0`."""
    name, *version = re.split(r"@v(\d+)$", rubric_id.partition("/")[2])
    return name, int(version[0]) if version else 1


def contexts(rubric: Rubric) -> dict[str, str]:
    """By id, a hash of the branches below the root, and of the count of twins that come first."""
    seen, found = Counter[tuple[str, ...]](), {}
    for criterion in rubric.criteria:
        branches = [plain(branch.text) for branch in criterion.ancestors[1:]]
        seen[key := (*branches, plain(criterion.text))] += 1
        found[criterion.id] = digest(branches, seen[key])[:12]
    return found


def by_criterion(opinions: Iterable[Opinion], rubric: Rubric) -> dict[str, list[Opinion]]:
    """An id may be a mere row number, so it only chooses among equal texts, in format 1."""
    context, same_text, found = contexts(rubric), defaultdict(list), defaultdict(list)
    for criterion in rubric.criteria:
        same_text[plain(criterion.text)].append(criterion.id)
    for opinion in opinions:
        said = opinion.said
        ids = same_text[plain(said.criterion_text)]
        if said.context:
            ids = [id_ for id_ in ids if context[id_] == said.context]
        elif len(ids) > 1:
            ids = [id_ for id_ in ids if id_ == said.criterion_id]
        for id_ in ids:
            found[id_].append(opinion)
    return dict(found)


def standing(opinions: Iterable[Opinion]) -> list[Opinion]:
    """Those not taken back, nor overruled by someone who saw them. The last one counts."""
    kept: list[Opinion] = []
    for new in sorted(opinions, key=lambda each: (each.version, each.review.imported_at)):
        others = (old for old in kept if old.review.reviewer != new.review.reviewer)
        overruled = set(new.said.settles)
        kept = [*(o for o in others if str(o) not in overruled or not disagree([o, new])), new]
    return kept


def disagree(opinions: Iterable[Opinion]) -> bool:
    return len({opinion.said.verdict for opinion in opinions}) > 1


def plain(text: str) -> str:
    """Without the spacing and control characters that spreadsheets change."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
