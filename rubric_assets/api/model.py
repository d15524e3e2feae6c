"""A model as Python code names it."""

import math
import uuid
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Literal

from rubric_assets.errors import InputError

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig

_OF_THE_CONFIG = (
    *("base_url", "api_key_env", "api", "exchange", "concurrency", "context_tokens", "device"),
    *("params", "price"),
)


@dataclass(frozen=True)
class Model:
    """The fields are the commands' options of the same names."""

    name: str
    """At an endpoint; or anthropic:NAME, local:NAME, files:NAME or command:PROGRAM."""
    _: KW_ONLY
    base_url: str | None = None
    api_key_env: str | None = None
    api: Literal["chat", "responses"] | None = None
    exchange: str | PathLike[str] | None = None
    concurrency: int | None = None
    context_tokens: int | None = None
    device: str | None = None
    params: Mapping[str, Any] | None = None
    price: Mapping[str, float] | None = None
    """As in a spec: dollars per million tokens of `input` and `output`."""
    budget_usd: float | None = None
    """The most that each job given this model may spend."""
    offline: bool = False
    ask_again: bool = False


def configured(model: Model) -> "tuple[ModelConfig, dict[str, Any]]":
    """With the flags of its session."""
    from pydantic import ValidationError

    from rubric_assets.tasks.models import named_model

    given = {name: value for name in _OF_THE_CONFIG if (value := getattr(model, name)) is not None}
    given |= {"exchange": fspath(model.exchange)} if model.exchange else {}
    try:
        config = named_model({"model": model.name, **given})
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "name"
        raise InputError(f"Model {place}: {first['msg'].removeprefix('Value error, ')}") from None
    flags: dict[str, Any] = {"offline": model.offline, "ask_again": model.ask_again}
    if model.budget_usd is None:
        return config, flags
    if not 0 <= model.budget_usd < math.inf:
        raise InputError("Model budget_usd: give an amount in dollars, such as 2.5")
    if config.price_source is None:
        raise InputError(f"Model budget_usd: no price is known for {config.model}; give `price`")
    return config, flags | {"budget_usd": model.budget_usd, "account": uuid.uuid4().hex}
