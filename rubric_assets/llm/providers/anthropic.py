"""Anthropic's own API."""

import json
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rubric_assets.llm.batch_job import BatchJob, Outcome
from rubric_assets.llm.dialect import Dialect
from rubric_assets.llm.draft import Draft
from rubric_assets.llm.endpoint import Endpoint
from rubric_assets.llm.interface import Request
from rubric_assets.llm.providers import Provider
from rubric_assets.llm.refusals import RefusalError, refusal_in
from rubric_assets.llm.route import endpoint_route
from rubric_assets.llm.wire import as_object

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

_CLOCKS_DIFFER = timedelta(minutes=10)
# A batch's results name the kind of an error, without its status.
_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
}


class AnthropicEndpoint(Endpoint):
    sdk = "anthropic"
    usual_address = "https://api.anthropic.com"
    address_env = "ANTHROPIC_BASE_URL"
    batch_bytes = 240_000_000

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(api="messages", marks_cache=True)

    @cached_property
    def client(self) -> "AsyncAnthropic":
        import anthropic

        root = self.address.removesuffix("/messages").removesuffix("/v1")
        options: dict[str, Any] = self._client_options() | {"base_url": root}
        return anthropic.AsyncAnthropic(
            **options,
            open_telemetry=False,
            http_client=anthropic.DefaultAioHttpClient(),
        )

    async def send(self, body: dict[str, Any], request: Request) -> str:
        import httpx2

        # The typed method has no place for what `params` may hold, and we store the reply as sent.
        with self.refusals():
            response = await self.client.post("/v1/messages", body=body, cast_to=httpx2.Response)
        return self._reply(response, response.text)

    def batch_line(self, key: str, draft: Draft, body: dict[str, Any]) -> bytes:
        return json.dumps({"custom_id": key, "params": body}).encode()

    async def submit(self, job: BatchJob, lines: list[bytes]) -> None:
        job.note(submitted_at=datetime.now(UTC).isoformat())
        batch = await self.client.messages.batches.create(requests=list(map(json.loads, lines)))
        job.note(batch_id=batch.id)

    async def find(self, job: BatchJob) -> str | None:
        """Batches have no label, so it is the one of this size that is nearest in time."""
        began = datetime.fromisoformat(job.submitted_at or "")
        known = {other.batch_id for other in BatchJob.all_in(job.path.parent)}
        apart = {}
        async for batch in self.client.messages.batches.list(limit=100):
            if batch.created_at < began - _CLOCKS_DIFFER:
                break
            size = sum(batch.request_counts.model_dump().values())
            if size == len(job.sent) and batch.id not in known:
                apart[batch.id] = abs(batch.created_at - began)
        return min(apart, key=apart.__getitem__, default=None)

    async def outcome(self, job: BatchJob, batch_id: str) -> Outcome | None:
        import httpx2

        batch = await self.client.messages.batches.retrieve(batch_id)
        if batch.processing_status != "ended" or not batch.results_url:
            return None
        results = await self.client.get(batch.results_url, cast_to=httpx2.Response)
        outcome = job.read(results.content, _result)
        if batch.cancel_initiated_at:
            outcome.failure = f"batch {batch_id} was cancelled"
        return outcome


def _result(line: dict[str, Any]) -> tuple[str, RefusalError | None]:
    result = as_object(line.get("result"))
    if "message" in result:
        raw = json.dumps(result["message"])
        return raw, refusal_in(200, raw, {})
    error = as_object(result.get("error")).get("error") or line.get("error") or result.get("type")
    raw = json.dumps({"error": error})
    return raw, refusal_in(_STATUS.get(str(as_object(error).get("type")), 500), raw, {})


PROVIDER = Provider(
    lambda state, config: endpoint_route(state, config, AnthropicEndpoint(config)),
    takes=("base_url", "batch"),
    defaults={"context_tokens": 200_000},
    key_env="ANTHROPIC_API_KEY",
)
