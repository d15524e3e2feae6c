"""A model as a person names it, and the session in which it is called."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from rubric_assets.llm.config import ModelConfig, command_variable, plain_url
from rubric_assets.llm.providers import PROVIDER_NAMES, provider_named
from rubric_assets.llm.session import Session
from rubric_assets.project import Project

Tell = Callable[[str], None]
OpenSession = Callable[[], Session]


def named_model(given: Mapping[str, Any]) -> ModelConfig:
    """`model` may start with its provider, as in `anthropic:NAME`. Raises `ValidationError`."""
    fields = dict(given)
    prefix, colon, name = fields["model"].partition(":")
    # At a gateway, `openai:` is a part of the model's name.
    if colon and prefix.lower() in set(PROVIDER_NAMES) - {"openai"}:
        fields |= {"provider": prefix.lower(), "model": name}
    if fields.get("provider") == "command":
        os.environ[command_variable(name)] = name  # The only place that a command is taken from.
    if "base_url" in fields:  # An address that the user types may have the usual key.
        fields.setdefault(
            "api_key_env", provider_named(str(fields.get("provider", "openai"))).key_env
        )
    return ModelConfig.model_validate(fields)


def one_off_session(project: Project, warn: Tell, **flags: Any) -> Session:
    """Its calls enter the project's ledger as the experiment `cli`."""
    return Session(
        project.responses, experiment="cli", former_base_url=_former_base_url(), warn=warn, **flags
    )


def _former_base_url() -> str | None:
    """Release 0.1.0 had OPENAI_BASE_URL in the keys of one-off commands' replies."""
    try:
        return plain_url(os.environ.get("OPENAI_BASE_URL", ""))
    except ValueError:
        return None
