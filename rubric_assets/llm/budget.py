"""An experiment's hard limit on money, allowing for calls whose cost is not yet known."""

from dataclasses import dataclass

from rubric_assets.errors import StopRunError
from rubric_assets.llm.journal import PROVIDER, Journal

_MARGIN = 1.25


@dataclass(frozen=True)
class CostQuote:
    """What a call may cost, in dollars."""

    kind: str
    estimate: float
    ceiling: float
    """With the longest reply that the model is allowed or likely able to write."""


@dataclass(frozen=True)
class Budget:
    """Its methods read the journal, so they are called within a turn."""

    journal: Journal
    experiment: str
    limit_usd: float | None
    setting: str = "budget_usd"
    """Where the user set it."""

    def to_hold(self, quotes: list[CostQuote]) -> list[float]:
        """The money to set aside for as many of these calls as may start now."""
        if self.limit_usd is None:
            return [quote.estimate for quote in quotes]
        room = self.limit_usd - self._spent - self._held
        amounts: list[float] = []
        for quote in quotes:
            amount = self._generous(quote)
            if amount > max(room, 0):
                # With nothing else in flight, caution about many calls at once is not needed.
                if not self._held and not amounts and self._likely(quote) <= room:
                    amounts.append(room)
                break
            amounts.append(amount)
            room -= amount
        return amounts

    @property
    def may_free_up(self) -> bool:
        return any(
            hold.experiment == self.experiment and hold.held_usd and hold.owner != PROVIDER
            for hold in self.journal.holds.values()
        )

    def exhausted(self, quote: CostQuote) -> StopRunError:
        in_batches = f", ${self._held:.4f} is set aside for batches" if self._held else ""
        return StopRunError(
            f"the budget of ${self.limit_usd:g} is reached: ${self._spent:.4f} is spent{in_batches}"
            f" and the next call may cost ${self._likely(quote):.4f}. "
            f"Raise {self.setting} and run again; nothing is paid twice"
        )

    @property
    def _spent(self) -> float:
        return self.journal.spent.get(self.experiment, 0.0)

    @property
    def _held(self) -> float:
        holds = self.journal.holds.values()
        return sum(hold.held_usd for hold in holds if hold.experiment == self.experiment)

    def _likely(self, quote: CostQuote) -> float:
        return quote.estimate * max(1.0, self.journal.overrun.get(quote.kind, 1.0)) * _MARGIN

    def _generous(self, quote: CostQuote) -> float:
        likely = self._likely(quote)
        if quote.kind not in self.journal.overrun:
            return max(likely, quote.ceiling)
        return max(likely, min(2 * likely, quote.ceiling))
