"""The options of the commands that call a model."""

import functools
import math
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.output import note
from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.project import Project

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.llm.session import Session

_SESSION_FLAGS = "rubric_assets.session"
_NOT_THE_WORK = ("as_json", "out", "fail_under", "budget", "concurrency", "exchange")
_OPTIONS = (
    click.option(
        "--model",
        help="A model's name at an endpoint, or anthropic:NAME, local:NAME, files:NAME.",
    ),
    click.option("--base-url", help="An OpenAI-compatible endpoint. [default: OPENAI_BASE_URL]"),
    click.option("--api-key-env", help="The variable with the key. [default: OPENAI_API_KEY]"),
    click.option(
        "--api",
        type=click.Choice(["chat", "responses"], case_sensitive=False),
        help="Which of OpenAI's APIs to use. [default: the one that the model takes]",
    ),
    click.option(
        "--exchange", metavar="DIR", help="For files:NAME: where requests and replies go."
    ),
    click.option("--concurrency", type=click.IntRange(min=1), help="Calls at once. [default: 8]"),
    click.option("--context-tokens", type=click.IntRange(min=256), help="The model's context."),
    click.option(
        "--param",
        "params",
        multiple=True,
        metavar="NAME=VALUE",
        help="Sent with every request, such as temperature=0. May be repeated.",
    ),
    click.option("--device", help="cpu keeps a local model off the GPU. [default: auto]"),
    click.option("--budget", metavar="USD", help="The most that this command may spend."),
    click.option("--offline", is_flag=True, help="Replay stored replies, and call no model."),
    click.option("--ask-again", is_flag=True, help="Pay anew where no stored reply is usable."),
)
_CONFIG_OPTIONS = (
    "model",
    "base_url",
    "api_key_env",
    "api",
    "exchange",
    "concurrency",
    "context_tokens",
    "device",
    "params",
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options, and passes `model: ModelConfig | None` in their place."""

    @functools.wraps(command)
    def with_model(*arguments: Any, offline: bool, ask_again: bool, **options: Any) -> Any:
        budget = options.pop("budget")
        flags: dict[str, Any] = {"offline": offline, "ask_again": ask_again, "work": _work(options)}
        click.get_current_context().meta[_SESSION_FLAGS] = flags
        given = {name: value for name in _CONFIG_OPTIONS if (value := options.pop(name))}
        model = _config(given)
        if budget is not None:
            flags |= {"budget_usd": _budget(budget, model), "account": uuid.uuid4().hex}
        return command(*arguments, model=model, **options)

    for option in reversed(_OPTIONS):
        option(with_model)
    return with_model


def open_session() -> "Session":
    """For one command: its calls enter the current project's ledger as the experiment `cli`."""
    from rubric_assets.tasks.models import one_off_session

    context = click.get_current_context(silent=True)
    flags = context.meta.get(_SESSION_FLAGS, {}) if context else {}
    return one_off_session(Project(), lambda text: note(f"Warning: {text}"), **flags)


def _work(options: dict[str, Any]) -> str:
    """The same command line is the same work, whatever its files hold by now."""
    chosen = {
        name: str(value.resolve() if isinstance(value, Path) else value)
        for name, value in options.items()
        if name not in _NOT_THE_WORK
    }
    return digest(click.get_current_context().command.name, chosen)


def _budget(typed: str, model: "ModelConfig | None") -> float:
    try:
        usd = float(typed.strip(" $"))
    except ValueError:
        usd = math.nan
    if not 0 <= usd < math.inf:
        raise InputError(f"--budget {typed}: write an amount in dollars, such as 2.50")
    if model and model.price_source is None:
        raise InputError(
            f"--budget: no list price is known for {model.model}, so nothing would limit it. "
            "Leave --budget out, or use a spec with `price` and `budget_usd`"
        )
    return usd


def _config(given: dict[str, Any]) -> "ModelConfig | None":
    if "model" not in given:
        if "base_url" in given:
            raise click.UsageError("--base-url needs --model, the model's name at that endpoint")
        if "exchange" in given:
            raise click.UsageError("--exchange needs --model files:NAME")
        return None
    from pydantic import ValidationError

    from rubric_assets.tasks.models import named_model

    fields = given | {"params": dict(map(_parameter, given.get("params", ())))}
    try:
        return named_model(fields)
    except ValidationError as error:
        first = error.errors()[0]
        option = str(next(iter(first["loc"]), "model")).replace("params", "param").replace("_", "-")
        raise InputError(f"--{option}: {first['msg'].removeprefix('Value error, ')}") from None


def _parameter(text: str) -> tuple[str, Any]:
    import json

    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--param {text}: write NAME=VALUE, such as temperature=0")
    try:
        return name.strip(), json.loads(value)
    except ValueError:
        return name.strip(), value
