"""Any OpenAI-compatible endpoint."""

import json
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rubric_assets.llm.batch_job import BatchJob, Outcome
from rubric_assets.llm.dialect import Dialect, Need
from rubric_assets.llm.draft import PATHS, Draft
from rubric_assets.llm.endpoint import Endpoint
from rubric_assets.llm.interface import Request
from rubric_assets.llm.providers import Provider
from rubric_assets.llm.refusals import refusal_in_batch
from rubric_assets.llm.route import endpoint_route
from rubric_assets.llm.wire.chat import joined_stream

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from openai import AsyncOpenAI

_OVER = ("completed", "failed", "expired", "cancelled")
_CACHES_AT_MARKS = re.compile(r"\bgpt-(5\.([6-9]|\d\d)|[6-9])\b")


class OpenAIEndpoint(Endpoint):
    sdk = "openai"
    usual_address = "https://api.openai.com/v1"
    address_env = "OPENAI_BASE_URL"
    batch_bytes = 190_000_000

    @cached_property
    def dialect(self) -> Dialect:
        config = self._config
        # Anthropic documents that its compatible endpoint ignores response_format.
        ignores_format = self.address.startswith("https://api.anthropic.com/")
        return Dialect(
            schema_in="both" if ignores_format else "response_format",
            api=config.api or "chat",
            may_change_api=config.api is None,
            marks_cache=config.spec_version > 1 and bool(_CACHES_AT_MARKS.search(config.model)),
        )

    @cached_property
    def client(self) -> "AsyncOpenAI":
        import openai

        client = openai.AsyncOpenAI(
            **self._client_options(), admin_api_key="", http_client=self._http
        )
        if self._config.base_url and not self._config.api_key_env:
            client.organization = client.project = None
        return client

    async def send(self, body: dict[str, Any], request: Request) -> str:
        import httpx2

        # The client's methods take milliseconds to build the same address and headers anew.
        target = self._targets["responses" if "input" in body else "chat"]
        sent = httpx2.Request("POST", **target, content=json.dumps(body).encode())
        with self.refusals():
            response = await self._http.send(sent)
        raw = response.text
        if raw.lstrip().startswith(("data:", "event:", ":")):
            self.dialect.needs.add(Need.STREAM_FALSE)  # A stream has no usage unless asked.
            if "input" not in body and (joined := joined_stream(raw)):
                raw = json.dumps(joined)
        return self._reply(response, raw)

    def batch_line(self, key: str, draft: Draft, body: dict[str, Any]) -> bytes:
        return draft.batch_line(key, body)

    async def submit(self, job: BatchJob, lines: list[bytes]) -> None:
        """Each step is saved before the next, and only the last one costs money."""
        file = (f"{job.name}.jsonl", b"".join(lines))
        uploaded = await self.client.files.create(file=file, purpose="batch")
        job.note(file_id=uploaded.id)
        batch = await self.client.batches.create(
            input_file_id=uploaded.id, endpoint=json.loads(lines[0])["url"], completion_window="24h"
        )
        job.note(batch_id=batch.id)

    async def find(self, job: BatchJob) -> str | None:
        async for batch in self.client.batches.list(limit=100):
            if batch.input_file_id == job.file_id:
                return batch.id
        return None

    async def outcome(self, job: BatchJob, batch_id: str) -> Outcome | None:
        batch = await self.client.batches.retrieve(batch_id)
        if batch.status not in _OVER:
            return None
        file_ids = filter(None, (batch.output_file_id, batch.error_file_id))
        files = [(await self.client.files.content(file_id)).content for file_id in file_ids]
        outcome = job.read(b"\n".join(files), refusal_in_batch)
        if batch.status in ("failed", "cancelled"):
            errors = (batch.errors and batch.errors.data) or []
            reasons = "".join(f": {error.message} ({error.code})" for error in errors[:1])
            outcome.failure = f"batch {batch_id} ended as {batch.status}{reasons}"
        return outcome

    @cached_property
    def _http(self) -> "AsyncClient":
        import openai

        return openai.DefaultAioHttpClient()

    @cached_property
    def _targets(self) -> dict[str, dict[str, Any]]:
        import httpx2

        client, query = self.client, self._query.encode() or None
        headers = {"Accept-Encoding": "gzip", **client.default_headers, **client.auth_headers}
        common = {
            "headers": httpx2.Headers({k: v for k, v in headers.items() if isinstance(v, str)}),
            "extensions": {"timeout": httpx2.Timeout(client.timeout).as_dict()},
        }
        return {
            api: common | {"url": httpx2.URL(self.address + path, query=query)}
            for api, path in PATHS.items()
        }


PROVIDER = Provider(
    lambda state, config: endpoint_route(state, config, OpenAIEndpoint(config)),
    takes=("base_url", "batch", "api"),
    key_env="OPENAI_API_KEY",
)
