"""Any OpenAI-compatible endpoint."""

from rubric_assets.llm.batch import Batcher
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.dialect import Dialect
from rubric_assets.llm.endpoint import Endpoint
from rubric_assets.llm.providers import Provider
from rubric_assets.llm.route import Route, direct_route
from rubric_assets.llm.session_state import SessionState


def _route(state: SessionState, config: ModelConfig) -> Route:
    endpoint = Endpoint(config)
    dialect = Dialect.expected_at(endpoint.address)
    if config.batch:
        make = Batcher(state, endpoint, config).make
        return Route(endpoint.address, make, endpoint.close, dialect)
    return direct_route(state, config, endpoint, dialect)


PROVIDER = Provider(_route, takes=("base_url", "batch"), key_env="OPENAI_API_KEY")
