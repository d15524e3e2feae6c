"""What an endpoint's error means: for this attempt, for this request, or for every request."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from rubric_assets.llm.parsing import storable
from rubric_assets.llm.replies import Completion
from rubric_assets.llm.wire import as_object
from rubric_assets.llm.wire.responses import RENAMED

LONGEST_WAIT_S = 600


class Cause(Enum):
    KEY = auto()
    FORBIDDEN = auto()
    QUOTA = auto()
    ADDRESS = auto()
    UNREACHABLE = auto()
    BUSY = auto()
    TIMEOUT = auto()
    DROPPED = auto()
    HICCUP = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    REJECTED = auto()


_QUOTA = re.compile(
    r"insufficient[_ ](quota|credits|balance|funds)|credit balance|billing_hard_limit"
    r"|(daily|monthly) (\w+ )?(quota|limit)|quota (\w+ ){0,2}exhausted|usage limits",
    re.IGNORECASE,
)
_VAGUE_QUOTA = re.compile(r"exceeded your current quota|quota.exceeded", re.IGNORECASE)
_KEY = re.compile(r"invalid.api.key|api.key.(not.valid|invalid)|incorrect api key", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|maximum (model|prompt) length|request too large"
    r"|(prompt|input) is too long|string_above_max_length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|DeploymentNotFound|(unknown|invalid|not a valid) model"
    r"|model\b.{0,80}(not found|does not exist)",
    re.IGNORECASE,
)
_WAIT_IN_WORDS = re.compile(
    r"(?:try again|retry) (?:in|after) ((?:[\d.]+ ?[a-z]+)+)", re.IGNORECASE
)
_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass
class RefusalError(Exception):
    cause: Cause
    message: str
    wait_s: float | None = None
    status: int | None = None

    def names(self, *words: str) -> list[str]:
        """Those of `words` that the endpoint's message mentions."""
        return [word for word in words if re.search(rf"\b{re.escape(word)}\b", self.message, re.I)]

    def blames(self, params: Iterable[str]) -> list[str]:
        """Those of a model's `params` that it mentions, as either API names them."""
        return [name for name in params if self.names(name, RENAMED.get(name, name))]


def refusal_in(status: int, raw: str, headers: Mapping[str, str]) -> RefusalError | None:
    """None when the response is a reply, however poor."""
    completion = Completion.parse(raw)
    error = completion.body.get("error") or completion.choice.get("error")
    if status == 200:
        if completion.choice and not error and completion.finish_reason != "error":
            return None
        # OpenRouter reports a failure upstream within a 200.
        code = as_object(error).get("code")
        status = code if isinstance(code, int) else 200
    detail = _detail(error or completion.body) or raw
    if status == 200 and not error:
        detail = f"not a chat completion: {detail}"
    message = f"HTTP {status}: {' '.join(storable(detail).split())}"
    wait_s = _wait_in_headers(headers)
    if wait_s is None:
        wait_s = _wait_in_words(message)
    return RefusalError(_cause(status, message, wait_s), message, wait_s, status)


def refusal_in_batch(line: dict[str, Any]) -> tuple[str, RefusalError | None]:
    """The body in a line of Batch output, and the refusal that it may be."""
    response = as_object(line.get("response"))
    body = response.get("body")
    raw = json.dumps(body or {"error": line.get("error") or "the response has no body"})
    status = response.get("status_code")
    return raw, refusal_in(status if isinstance(status, int) else 200 if body else 500, raw, {})


def _detail(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    upstream = as_object(error.get("metadata")).get("raw")
    text = error.get("message") or error.get("detail") or ""
    labels = (error.get("code"), error.get("type"), error.get("param"), upstream)
    notes = ", ".join(dict.fromkeys(x for x in labels if x and isinstance(x, str)))
    return f"{text} ({notes})" if notes else str(text)


def _cause(status: int, message: str, wait_s: float | None) -> Cause:
    limited = status in (429, 503, 529)
    # Gemini words its limit for a minute as a quota, and says when to come back.
    spent = _QUOTA.search(message) or (wait_s is None and _VAGUE_QUOTA.search(message))
    rules = (
        (status == 401 or _KEY.search(message), Cause.KEY),
        (status == 402 or spent or (limited and (wait_s or 0) > LONGEST_WAIT_S), Cause.QUOTA),
        (status == 413 or _TOO_LONG.search(message), Cause.TOO_LONG),
        (status in (429, 529) or (limited and wait_s is not None), Cause.BUSY),
        (status < 500 and _FILTERED.search(message), Cause.FILTERED),
        (status == 403, Cause.FORBIDDEN),
        (status in (404, 405, 410) or _NO_MODEL.search(message), Cause.ADDRESS),
        (status in (400, 415, 422, 501), Cause.REJECTED),
    )
    return next((cause for holds, cause in rules if holds), Cause.HICCUP)


def _wait_in_headers(headers: Mapping[str, str]) -> float | None:
    number = re.compile(r"\d+(\.\d+)?")
    if number.fullmatch(milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if number.fullmatch(value := headers.get("retry-after", "")):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None


def _wait_in_words(message: str) -> float | None:
    found = _WAIT_IN_WORDS.search(message)
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[smhd])", found[1].lower()) if found else []
    return sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in parts) if parts else None
