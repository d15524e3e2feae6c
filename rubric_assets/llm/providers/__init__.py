"""The providers of models. Provider `x` is `PROVIDER` in the module of that name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, get_args

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.llm.route import Route
    from rubric_assets.llm.session_state import SessionState

ProviderName = Literal["openai", "anthropic", "local", "files", "command"]
PROVIDER_NAMES: tuple[str, ...] = get_args(ProviderName)


@dataclass(frozen=True)
class Provider:
    route: Callable[["SessionState", "ModelConfig"], "Route"]
    takes: tuple[str, ...] = ()
    """Keys of a model that other providers refuse, unless they list them too."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    check: Callable[["ModelConfig"], None] = lambda config: None
    """Raises ValueError for a model that the provider cannot serve."""
    key_env: str | None = None
    """Where its key usually is."""
    free: bool = False
    deferred: bool = False
    has_files: bool = False
    """It works in a folder with tools of its own, so it is the agent of a scaffolded setting."""
    in_process: bool = False
    """We write its tokens: a reply follows its schema, and has its room from the request."""


@cache
def provider_named(name: str) -> Provider:
    provider: Provider = import_module(f"{__name__}.{name}").PROVIDER
    return provider
