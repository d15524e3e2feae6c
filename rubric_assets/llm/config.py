"""A model as a spec declares it."""

from typing import Any, Literal

from pydantic import Field

from rubric_assets.options import Options


class Price(Options):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelConfig(Options):
    model: str
    """The model's name at its endpoint, or on Hugging Face."""
    provider: Literal["openai", "local"] = "openai"
    """`openai` is any OpenAI-compatible endpoint; `local` runs the model in this process."""
    base_url: str | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key."""
    concurrency: int = Field(default=8, ge=1)
    context_tokens: int = Field(default=128_000, ge=256)
    """A paper that does not fit is read passage by passage."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Sent with every request as they are."""
    price: Price | None = None
    batch: bool = False
    """Use OpenAI's Batch API."""

    @property
    def identity(self) -> dict[str, Any]:
        """All that can change a reply. Limits, prices and keys cannot."""
        return {"model": self.model, "provider": self.provider, "params": self.params}
