"""A model with no endpoint, reached through an exchange folder."""

from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.exchange.trading import Exchange
from rubric_assets.llm.providers import Provider
from rubric_assets.llm.route import Route
from rubric_assets.llm.session_state import SessionState


def _route(state: SessionState, config: ModelConfig) -> Route:
    folder = config.exchange
    assert folder is not None
    exchange = state.shared.setdefault(folder, Exchange(state, folder))
    return Route("files", exchange.make, exchange.close, has_reply=exchange.has_reply)


def _check(config: ModelConfig) -> None:
    if config.exchange is None:
        raise ValueError("the provider files needs `exchange`, a folder for requests and replies")


PROVIDER = Provider(_route, takes=("exchange",), check=_check, deferred=True)
