"""What the grounded writer replies: its stock of the paper, and criteria with their quotes."""

from typing import Literal

from pydantic import BaseModel

from rubric_assets.generation.checklist import Importance, Worded
from rubric_assets.rubric.model import Category


class StockItem(BaseModel):
    id: str
    kind: Literal["component", "equation", "setting", "experiment", "table", "figure", "finding"]
    name: Worded
    importance: Importance
    set_aside: str | None = None


class QuotedItem(BaseModel):
    part: str
    quote: str
    text: Worded
    category: Category
    importance: Importance


class Contradiction(BaseModel):
    text: Worded
    quote: str
    other_quote: str


class Draft(BaseModel):
    stock: list[StockItem]
    criteria: list[QuotedItem]
    contradictions: list[Contradiction] = []
    results_percent: float

    def check(self, earlier: "Draft | None" = None) -> None:
        """`earlier` is the draft that this one repairs."""
        ids = {item.id for item in self.stock}
        if len(ids) < len(self.stock):
            raise ValueError("two parts of the stock have the same id")
        known = ids | {item.id for item in earlier.stock} if earlier else ids
        if unknown := sorted({item.part for item in self.criteria} - known):
            raise ValueError(f"the stock has no part with the id {', '.join(unknown[:10])}")
        if not (self.results_percent == 0 or 1 < self.results_percent <= 100):
            raise ValueError("results_percent is a percentage, such as 35")
