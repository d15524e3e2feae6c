"""Chat completions from a local model, in OpenAI's shape."""

import asyncio
import json
from typing import Any

from rubric_assets.errors import CallError, RubricsError
from rubric_assets.files import digest
from rubric_assets.llm.config import LIMIT_PARAMS, ModelConfig
from rubric_assets.llm.interface import Request
from rubric_assets.llm.local.engine import open_engine
from rubric_assets.llm.local.job import Job, Written
from rubric_assets.llm.local.tools import as_tool_call, tool_turn_schema, without_tool_roles
from rubric_assets.llm.refusals import RefusalError

_TEMPERATURE = 0.3


class LocalProvider:
    address = "local"

    def __init__(self, config: ModelConfig) -> None:
        self._config = config

    async def send(self, body: dict[str, Any], request: Request) -> str:
        tools = body.get("tools", [])
        schema = (
            body["response_format"]["json_schema"]["schema"] if "response_format" in body else None
        )
        job = Job(
            messages=without_tool_roles(body["messages"], tools),
            schema=schema or (tool_turn_schema(tools) if tools else None),
            limit=next((body[name] for name in LIMIT_PARAMS if name in body), request.reply_tokens),
            temperature=body.get("temperature", _TEMPERATURE),
            top_p=body.get("top_p", 1.0),
            seed=int(digest(body, request.repeat)[:15], 16),
            top_logprobs=body.get("top_logprobs", 0),
        )
        engine = open_engine(self._config.model, self._config.revision, self._config.device)
        written = await asyncio.wrap_future(engine.submit(job))
        is_tool_turn = bool(tools) and not schema and written.finish_reason != "length"
        message = as_tool_call(written.text) if is_tool_turn else {"content": written.text}
        return json.dumps(_completion(written, {"role": "assistant", **message}))

    def explain(self, refusal: RefusalError) -> RubricsError:
        return CallError(f"{self._config.model}: {refusal.message}")

    async def close(self) -> None:
        """The weights stay loaded for the next session."""


def _completion(written: Written, message: dict[str, Any]) -> dict[str, Any]:
    choice = {"message": message, "finish_reason": written.finish_reason}
    if written.logprobs:
        choice["logprobs"] = {"content": written.logprobs}
    usage = {
        "prompt_tokens": written.input_tokens,
        "completion_tokens": written.output_tokens,
        "prompt_tokens_details": {"cached_tokens": written.cached_tokens},
    }
    return {"choices": [choice], "usage": usage}
