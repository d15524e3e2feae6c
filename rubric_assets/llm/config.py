"""A model as a spec declares it."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from rubric_assets.llm.prices import Listing, listing
from rubric_assets.llm.providers import PROVIDER_NAMES, Provider, ProviderName, provider_named
from rubric_assets.options import Options

LIMIT_PARAMS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_OUR_PARAMS = ("model", "messages", "input", "tools", "response_format", "stream", "n")
_BATCH_DISCOUNT = 0.5


def plain_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write a full address, such as http://localhost:8000/v1")
    if parts.username or parts.password:
        raise ValueError("keep the key out of the address; name its variable in api_key_env")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path.replace("/v1/responses", "/v1")).geturl()


class Price(Options):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    """For input that the provider reports as cached. Left out, it costs the same as other input."""
    cache_write: float | None = Field(default=None, ge=0)
    """For input that the provider reports as written to its cache. Left out, as other input."""


class ModelConfig(Options):
    model: str = Field(min_length=1)
    """The model's name at its endpoint, or on Hugging Face."""
    provider: ProviderName = "openai"
    """`openai` is any OpenAI-compatible endpoint; `anthropic` is Anthropic's own API;
    `local` runs the model in this process; `command` runs a program;
    `files` writes requests to a folder, and reads the replies from it."""
    base_url: str | None = None
    """Such as http://localhost:8000/v1. Left out: OPENAI_BASE_URL or ANTHROPIC_BASE_URL,
    or else the provider's own."""
    api: Literal["chat", "responses"] | None = None
    """Which of OpenAI's APIs to use. Left out: chat, unless the endpoint asks for responses."""
    revision: str | None = None
    """Names what the endpoint serves, so that stored replies outlive a change of base_url.
    For a local model, its commit on Hugging Face."""
    api_key_env: str | None = None
    """The environment variable that holds the key."""
    concurrency: int = Field(default=8, ge=1)
    """Calls in flight at once, over all processes of the project."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    timeout_s: float = Field(default=600, gt=0)
    """How long to wait for one reply."""
    context_tokens: int = Field(default=128_000, ge=256)
    """A paper that does not fit is read passage by passage. For a local model it is 4096."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Sent with every request as they are."""
    price: Price | None = None
    """Left out in a version 2 spec: the list price that genai-prices knows."""
    device: Literal["auto", "cpu"] = "auto"
    """For a local model: `auto` takes a GPU if there is one."""
    batch: bool = False
    """Use the provider's batches, at half of `price`."""
    exchange: Path | None = None
    """For `provider: files`: the folder of requests and replies, relative to the spec."""
    stepwise: bool = False
    """Write a rubric one criterion at a time, as a small model must. On for a local model."""

    @model_validator(mode="before")
    @classmethod
    def _provider_defaults(cls, data: Any) -> Any:
        given = cls._as_people_type(data)  # type: ignore[operator]
        if isinstance(given, dict) and given.get("provider") in PROVIDER_NAMES:
            return {**provider_named(given["provider"]).defaults, **given}
        return data

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str | None) -> str | None:
        return None if url is None else plain_url(url)

    @field_validator("api", mode="before")
    @classmethod
    def _any_case(cls, api: Any) -> Any:
        return api.lower() if isinstance(api, str) else api

    @field_validator("exchange")
    @classmethod
    def _folder(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path is None:
            return None
        within: Path = (info.context or {}).get("folder", Path.cwd())
        folder = (within / Path(str(path).replace("\\", "/")).expanduser()).resolve()
        if folder.is_file():
            raise ValueError(f"{folder} is a file; name a folder")
        return folder

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError("write the name of an environment variable, such as MY_KEY, not a key")
        return name

    @field_validator("params")
    @classmethod
    def _sendable(cls, params: dict[str, Any]) -> dict[str, Any]:
        for name, value in params.items():
            if name in _OUR_PARAMS:
                raise ValueError(f"{name} is set by each request and cannot be a parameter")
            if name in LIMIT_PARAMS and (type(value) is not int or value < 1):
                raise ValueError(f"{name} must be a whole number above 0")
            try:
                json.dumps(value, allow_nan=False, sort_keys=True)
            except (TypeError, ValueError):
                raise ValueError(f"{name} is not a JSON value; put it in quotes") from None
        return params

    @model_validator(mode="after")
    def _fits_provider(self) -> Self:
        for key, field in type(self).model_fields.items():
            if key not in self.traits.takes and getattr(self, key) != field.default:
                takers = [name for name in PROVIDER_NAMES if key in provider_named(name).takes]
                if takers:
                    raise ValueError(
                        f"{key} is for the provider {' or '.join(takers)}, not {self.provider}"
                    )
        self.traits.check(self)
        return self

    @property
    def traits(self) -> Provider:
        return provider_named(self.provider)

    @property
    def free(self) -> bool:
        return self.traits.free

    @property
    def deferred(self) -> bool:
        """Its replies come later, so all calls that can be made should be issued at once."""
        return self.batch or self.traits.deferred

    @property
    def identity(self) -> dict[str, Any]:
        """All that can change a reply. Limits, prices and keys cannot."""
        return {
            "model": self.model,
            "provider": self.provider,
            "served": self.revision or self.base_url,
            "params": self.params,
        }

    @property
    def output_limit(self) -> int | None:
        return next((self.params[name] for name in LIMIT_PARAMS if name in self.params), None)

    @property
    def price_source(self) -> str | None:
        """Where its price is from; None when it has none."""
        if self.price or self.free:
            return "spec" if self.price else self.provider
        return self._listing.source if self._listing else None

    def cost(
        self,
        input_tokens: float,
        output_tokens: float,
        cached_tokens: int = 0,
        cache_write_tokens: int = 0,
        *,
        one_call: bool = False,
    ) -> float | None:
        """In dollars; None without a price. Only `one_call` pays a long prompt's higher rates."""
        price = self.price
        if price is None and (listed := self._listing):
            price = Price.model_construct(
                None, **listed.rates(self.params, input_tokens if one_call else 0)
            )
        if price is None:
            return 0.0 if self.free else None
        total, plain = output_tokens * price.output, input_tokens
        for tokens, rate in (
            (cached_tokens, price.cached_input),
            (cache_write_tokens, price.cache_write),
        ):
            if rate is not None:
                total += min(tokens, plain) * rate
                plain -= min(tokens, plain)
        return (total + plain * price.input) / 1e6 * (_BATCH_DISCOUNT if self.batch else 1)

    @property
    def _listing(self) -> Listing | None:
        """Only what takes a key is billed by the token."""
        if self.spec_version < 2 or not self.traits.key_env:
            return None
        usual = os.environ.get(f"{self.provider.upper()}_BASE_URL")
        return listing(self.model, self.base_url or usual)


def _programs_named(entries: Any) -> Any:
    """A program goes by its entry's name. Its `model`, if given, says what stands behind it."""
    if not isinstance(entries, dict):
        return entries
    named = dict(entries)
    for name, entry in entries.items():
        given = ModelConfig._as_people_type(entry)  # type: ignore[operator]
        if isinstance(given, dict) and given.get("provider") == "command":
            if "command" in map(str.lower, given):
                raise ValueError(f"a spec never holds a command; set {command_variable(name)}")
            behind = [given.get("model", name), given.get("revision", name)]
            revision = " ".join(str(each) for each in behind if str(each) != str(name))
            named[name] = given | {"model": name, "revision": revision or None}
    return named


def command_variable(name: str) -> str:
    return "RUBRICS_COMMAND_" + re.sub(r"[^A-Z0-9]", "_", str(name).upper())


NamedModels = Annotated[dict[str, ModelConfig], BeforeValidator(_programs_named)]
