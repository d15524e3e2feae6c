"""List prices, from the data that comes with genai-prices. Nothing is fetched."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

# Nobody can host these, so an address that serves one is a gateway to its maker.
_CLOSED_MODELS = ("gpt-3", "gpt-4", "gpt-5", "gpt-6", "o1", "o3", "o4", "claude", "gemini", "grok")
_SERVICE_PARAMS = ("service_tier", "speed")
_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}


@dataclass(frozen=True)
class Listing:
    source: str
    model: "ModelInfo"

    def rates(self, params: dict[str, Any], prompt_tokens: float) -> dict[str, float]:
        """Dollars per million tokens now, at this service tier and for a prompt so long."""
        context = {name: value for name, value in params.items() if name in _SERVICE_PARAMS}
        prices = self.model.get_prices(datetime.now(UTC), context)
        rates = {"input": 0.0, "output": 0.0}
        for name, key in _RATES.items():
            if (rate := getattr(prices, key)) is not None:
                reached = [t.price for t in getattr(rate, "tiers", ()) if prompt_tokens > t.start]
                rates[name] = float(reached[-1] if reached else getattr(rate, "base", rate))
        return rates


@cache
def listing(model: str, address: str | None) -> Listing | None:
    """Without an address, the model is at its maker's."""
    from genai_prices import Usage, __version__, calc_price

    places = [address] if address else []
    if not address or model.lower().startswith(_CLOSED_MODELS):
        places.append("")
    for place in places:
        with suppress(LookupError):
            found = calc_price(Usage(), model, provider_api_url=place or None)
            source = f"genai-prices {__version__} {found.provider.id}/{found.model.id}"
            return Listing(source, found.model)
    return None
