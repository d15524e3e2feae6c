"""What the connections to hosted APIs share: address, key, and the meaning of errors."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from rubric_assets.errors import CallError, RubricsError, StopRunError
from rubric_assets.llm.batch_job import BatchJob, Outcome
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.dialect import Dialect, Need
from rubric_assets.llm.draft import Draft
from rubric_assets.llm.interface import Request
from rubric_assets.llm.refusals import Cause, RefusalError, refusal_in

if TYPE_CHECKING:
    from httpx2 import Response

_MESSAGE_CHARACTERS = 400
_RESUME = "run again to resume"


class Endpoint(ABC):
    sdk: str
    """The module of its client."""
    usual_address: str
    address_env: str
    batch_bytes: int

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        url = config.base_url or os.environ.get(self.address_env) or self.usual_address
        address, _, self._query = url.partition("?")
        self.address = address.rstrip("/")
        # A spec may come from anyone, so its address gets no key that it does not name.
        self._key_env = config.api_key_env or (None if config.base_url else config.traits.key_env)
        self._key = os.environ.get(self._key_env or "", "").strip()

    @cached_property
    @abstractmethod
    def dialect(self) -> Dialect: ...

    @cached_property
    @abstractmethod
    def client(self) -> Any: ...

    @abstractmethod
    async def send(self, body: dict[str, Any], request: Request) -> str:
        """The body of a reply, or a `RefusalError`."""

    @abstractmethod
    def batch_line(self, key: str, draft: Draft, body: dict[str, Any]) -> bytes: ...

    @abstractmethod
    async def submit(self, job: BatchJob, lines: list[bytes]) -> None: ...

    @abstractmethod
    async def find(self, job: BatchJob) -> str | None:
        """A process may have died after the provider made the batch, before saving its id."""

    @abstractmethod
    async def outcome(self, job: BatchJob, batch_id: str) -> Outcome | None:
        """None while the provider works on the batch."""

    @contextmanager
    def refusals(self) -> Iterator[None]:
        import aiohttp
        import httpx2

        sdk = import_module(self.sdk)
        try:
            yield
        except sdk.APIStatusError as error:
            response = error.response
            raw = self._without_key(response.text)
            raise refusal_in(response.status_code, raw, response.headers) or error from None
        except (sdk.APIConnectionError, httpx2.RequestError, aiohttp.ClientError) as error:
            reasons = list(_chain(error))
            unreachable = (
                aiohttp.ClientConnectorError,
                aiohttp.ConnectionTimeoutError,
                aiohttp.InvalidURL,
            )
            if any(isinstance(reason, unreachable) for reason in reasons):
                raise RefusalError(Cause.UNREACHABLE, f"cannot connect: {reasons[-1]}") from None
            if any(isinstance(reason, TimeoutError) for reason in reasons):
                waited = f"no reply within timeout_s, {self._config.timeout_s:g} s"
                raise RefusalError(Cause.TIMEOUT, waited) from None
            broke = self._without_key(f"the connection broke: {reasons[-1]}")
            raise RefusalError(Cause.DROPPED, broke) from None

    def explain(self, refusal: RefusalError) -> RubricsError:
        """The error for a refusal that trying again has not cured, with its fix."""
        message = refusal.message[:_MESSAGE_CHARACTERS].rstrip(".")
        said = f"{self._config.model} at {self.address}: {message}"
        wait = f" (it asks for a wait of {refusal.wait_s:,.0f} s)" if refusal.wait_s else ""
        api = (
            "; a server may also have only one `api`" if "api" in self._config.traits.takes else ""
        )
        if self._config.api == "chat" and Need.RESPONSES.is_shown_by(refusal.message):
            return StopRunError(f"{said}. Set api to responses, or leave it out")
        fixes = {
            Cause.KEY: f"The key was refused. {self._key_advice()}, and {_RESUME}",
            Cause.FORBIDDEN: f"Access was refused. {self._key_advice()}, and {_RESUME}",
            Cause.QUOTA: f"The quota is exhausted{wait}. Add credit or wait, and {_RESUME}",
            Cause.ADDRESS: f"Check the model's name, and base_url, which usually ends in /v1{api}",
            Cause.UNREACHABLE: f"Start the server or correct base_url, and {_RESUME}",
        }
        if refusal.cause in fixes:
            return StopRunError(f"{said}. {fixes[refusal.cause]}")
        if refusal.cause == Cause.TOO_LONG:
            also = " and lower max_tokens" if self._config.output_limit else ""
            return CallError(f"{said}. Set context_tokens to what the server allows{also}")
        if refusal.cause == Cause.REJECTED and (fix := self._parameter_fix(refusal)):
            return StopRunError(f"{said}. {fix}")
        return CallError(said)

    async def close(self) -> None:
        if "client" in vars(self):
            await self.client.close()

    def check(self) -> None:
        if not self._key and self.address.removesuffix("/v1") == self.usual_address.removesuffix(
            "/v1"
        ):
            raise StopRunError(
                f"{self._config.model}: {self.address} needs a key. {self._key_advice()}"
            )
        if not re.match(r"https?://[^/@]+(/|$)", self.address, re.IGNORECASE):
            raise StopRunError(f"{self.address_env}: write an address such as {self.usual_address}")
        if not (self._key.isascii() and self._key.isprintable()):
            raise StopRunError(f"{self._key_env} holds characters that no key has. Set it again")

    def _client_options(self) -> dict[str, Any]:
        import httpx2

        self.check()
        return {
            "base_url": self.address,
            "api_key": self._key or "none",
            "default_query": dict(parse_qsl(self._query)),
            "timeout": httpx2.Timeout(self._config.timeout_s, connect=10),
            "max_retries": 0,
        }

    def _reply(self, response: "Response", text: str) -> str:
        raw = self._without_key(text)
        if refusal := refusal_in(response.status_code, raw, response.headers):
            raise refusal
        return raw

    def _parameter_fix(self, refusal: RefusalError) -> str | None:
        named = refusal.blames(self._config.params)
        if named == ["max_tokens"] and refusal.names("max_completion_tokens"):
            return "Rename max_tokens to max_completion_tokens in the model's params"
        if len(named) > 1:
            return f"Remove {' or '.join(named)} from the model's params"
        return f"Remove {named[0]} from the model's params, or change it" if named else None

    def _key_advice(self) -> str:
        if self._key_env is None:
            return "None was sent: name its environment variable in api_key_env"
        return f"Check {self._key_env}" if self._key else f"Set {self._key_env}, which is empty"

    def _without_key(self, text: str) -> str:
        """Some servers echo it. A short key, such as EMPTY, is a placeholder and also a word."""
        return text.replace(self._key, "[key]") if len(self._key) >= 12 else text


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
