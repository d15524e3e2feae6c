"""One call to be paid for: what it may cost, and the record that it leaves."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from rubric_assets.llm.budget import CostQuote
from rubric_assets.llm.config import LIMIT_PARAMS, ModelConfig
from rubric_assets.llm.draft import Draft
from rubric_assets.llm.replies import Completion
from rubric_assets.llm.store import Record
from rubric_assets.llm.tokens import estimate_tokens

_LONGEST_LIKELY_REPLY = 32_000


@dataclass(frozen=True)
class Labels:
    experiment: str
    stage: str
    paper: str | None
    endpoint: str


@dataclass(frozen=True)
class Sent:
    """All that is needed to record a reply, even in a later process."""

    key: str
    labels: Labels
    input_tokens: int
    estimate_usd: float
    schema_in: str | None
    output_limit: int | None
    attempts: int
    request: str | None = None
    """The body as JSON, or its outline. Batches that were submitted in format 1 have none."""

    def record(self, config: ModelConfig, raw: str, latency_s: float | None) -> Record:
        completion = Completion.parse(raw)
        tokens = completion.tokens
        counted = config.cost(
            tokens.input or self.input_tokens,
            estimate_tokens(raw) if tokens.output is None else tokens.output,
            tokens.cached or 0,
            tokens.cache_write or 0,
            one_call=True,
        )
        known = tokens.input is not None and tokens.output is not None
        return Record(
            call_id=self.key,
            **vars(self.labels),
            model=config.model,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cached_tokens=tokens.cached,
            reasoning_tokens=tokens.reasoning,
            estimated_input_tokens=self.input_tokens,
            cost_usd=counted if known else None,
            # Unreported output may include reasoning that the reply does not show.
            counted_usd=(counted or 0.0) if known else max(counted or 0.0, self.estimate_usd),
            latency_s=latency_s,
            attempts=self.attempts,
            batch=config.batch,
            finish_reason=completion.finish_reason,
            schema_in=self.schema_in,
            output_limit=self.output_limit,
            raw_reply=raw,
            created_at=datetime.now(UTC).replace(tzinfo=None).isoformat(),
            cache_write_tokens=tokens.cache_write,
            price_source=config.price_source,
            request_outline=self.request,
        )


@dataclass
class Call:
    key: str
    labels: Labels
    draft: Draft
    input_tokens: int
    again: bool
    """An earlier reply to this request was of no use."""
    attempts: int = 0
    unanswered: int = 0
    """Attempts that timed out or were cut, for which the provider may still charge."""

    @property
    def config(self) -> ModelConfig:
        return self.draft.config

    @property
    def quote(self) -> CostQuote:
        config, reply_tokens = self.config, self.draft.request.reply_tokens
        limit = self.draft.more_room or config.output_limit
        longest = limit or max(reply_tokens, _LONGEST_LIKELY_REPLY)
        return CostQuote(
            kind=f"{self.labels.experiment} {config.model} {self.labels.stage}",
            estimate=config.cost(self.input_tokens, limit or reply_tokens, one_call=True) or 0.0,
            ceiling=config.cost(2 * self.input_tokens, longest, one_call=True) or 0.0,
        )

    def sent_as(self, body: dict[str, Any]) -> Sent:
        limit = next((body[name] for name in LIMIT_PARAMS if name in body), None)
        return Sent(
            key=self.key,
            labels=self.labels,
            input_tokens=self.input_tokens,
            estimate_usd=self.quote.estimate,
            schema_in=self.draft.schema_in,
            output_limit=limit,
            attempts=self.attempts,
            request=json.dumps(body),
        )
