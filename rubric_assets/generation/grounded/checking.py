"""Holding a draft to the paper: what stands, what is to be repaired, and what is reported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rubric_assets.generation.grounded.draft import Contradiction, Draft, QuotedItem, StockItem
from rubric_assets.generation.quotes import QuoteFinder
from rubric_assets.rubric.model import Criterion, Note
from rubric_assets.rubric.own_categories import OwnCategories, in_category
from rubric_assets.trust.lint_coverage import pointers


@dataclass(frozen=True)
class Covered:
    """A part of the paper. Its criteria's weights are still their importance within it."""

    name: str
    importance: int
    criteria: tuple[Criterion, ...]


class CheckedDraft:
    def __init__(
        self,
        draft: Draft,
        finder: QuoteFinder,
        exhibits: Sequence[str],
        categories: OwnCategories = (),
    ) -> None:
        self._categories = categories
        self.stock: dict[str, StockItem] = {}
        self._finder = finder
        self._exhibits = exhibits
        self._criteria: dict[str, list[Criterion]] = {}
        self._contradictions: list[Note] = []
        self._unsupported: list[QuotedItem] = []
        self._unproven: list[Contradiction] = []
        self.add(draft)

    def add(self, draft: Draft) -> None:
        self.stock |= {item.id: item for item in draft.stock}
        for item in draft.criteria:
            self._add_criterion(item)
        for said in draft.contradictions:
            one, other = self._finder.find(said.quote), self._finder.find(said.other_quote)
            if one and other:
                sides = (one.quote, one.place, other.quote, other.place)
                self._contradictions.append(Note("contradiction", said.text, *sides))
            else:
                self._unproven.append(said)

    def faults(self) -> list[str]:
        return [
            *(f"Quote not found: {item.model_dump_json()}" for item in self._unsupported),
            *(f"Quote not found: {said.model_dump_json()}" for said in self._unproven),
            *(f"Neither covered nor set aside: {name}" for name in self._neglected()),
        ]

    def covered(self) -> list[Covered]:
        return [
            Covered(item.name, item.importance, tuple(self._criteria[id_]))
            for id_, item in self.stock.items()
            if id_ in self._criteria
        ]

    def notes(self) -> Iterator[Note]:
        yield from self._contradictions
        for id_, item in self.stock.items():
            if item.set_aside and id_ not in self._criteria:
                yield Note("set_aside", f"{item.name}: {item.set_aside}")
        for name in self._neglected():
            yield Note("set_aside", f"{name}: the writer gave no criterion that the paper supports")
        for text in dict.fromkeys(item.text for item in self._unsupported):
            yield Note("dropped", f"Its quote is not in the paper: {text}")

    def _add_criterion(self, item: QuotedItem) -> None:
        found = self._finder.find(item.quote)
        if not found:
            self._unsupported.append(item)
            return
        # A repair may reword a criterion, and then the first wording is reported as dropped.
        self._unsupported = [other for other in self._unsupported if other.text != item.text]
        criterion = Criterion("", item.text, item.importance, item.category, **vars(found))
        self._criteria.setdefault(item.part, []).append(in_category(criterion, self._categories))

    def _neglected(self) -> list[str]:
        """Parts with neither a criterion nor a reason, and exhibits that nothing names."""
        texts = [f"{item.name} {item.set_aside}" for item in self.stock.values()]
        texts += [c.text for criteria in self._criteria.values() for c in criteria]
        named = set().union(*map(pointers, texts))
        return [
            *(s.name for s in self.stock.values() if not (s.set_aside or s.id in self._criteria)),
            *(label for label in self._exhibits if label not in named),
        ]
