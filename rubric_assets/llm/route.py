"""The way that one model's calls take within a session."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from rubric_assets.llm.batch import Batcher
from rubric_assets.llm.caching import first_alone
from rubric_assets.llm.call import Call
from rubric_assets.llm.caller import Caller, Connection
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.dialect import Dialect
from rubric_assets.llm.endpoint import Endpoint
from rubric_assets.llm.session_state import SessionState
from rubric_assets.llm.throttle import Throttle


@dataclass(frozen=True)
class Route:
    address: str
    make: Callable[[Call], Awaitable[None]]
    """Returns once the call's reply is in the store."""
    close: Callable[[], Awaitable[None]]
    dialect: Dialect = field(default_factory=Dialect)
    has_reply: Callable[[Call], bool] = lambda call: False
    """The reply has come and only needs storing, so no limit on askings holds it back."""


def endpoint_route(state: SessionState, config: ModelConfig, endpoint: Endpoint) -> Route:
    if config.batch:
        make = Batcher(state, endpoint, config).make
        return Route(endpoint.address, make, endpoint.close, endpoint.dialect)
    route = direct_route(state, config, endpoint, endpoint.dialect)
    return replace(route, make=first_alone(route.make))


def direct_route(
    state: SessionState, config: ModelConfig, connection: Connection, dialect: Dialect | None = None
) -> Route:
    """Each call is made now, within the model's limits and the budget."""
    caller = Caller(state, connection, Throttle(state, config, connection.address))
    return Route(connection.address, caller.make, connection.close, dialect or Dialect())
