"""A Hugging Face model in this process."""

from rubric_assets.llm.config import LIMIT_PARAMS, ModelConfig
from rubric_assets.llm.local.provider import LocalProvider
from rubric_assets.llm.providers import Provider
from rubric_assets.llm.route import direct_route

_PARAMS = ("temperature", "top_p", "seed", *LIMIT_PARAMS)


def _check(config: ModelConfig) -> None:
    for name, value in config.params.items():
        if name not in _PARAMS:
            raise ValueError(f"a local model takes {', '.join(_PARAMS)}, not {name}")
        if not isinstance(value, int | float) or value < 0:
            raise ValueError(f"{name} must be a number, 0 or more")


PROVIDER = Provider(
    lambda state, config: direct_route(state, config, LocalProvider(config)),
    takes=("device",),
    defaults={"context_tokens": 4096, "stepwise": True},
    check=_check,
    free=True,
    in_process=True,
)
