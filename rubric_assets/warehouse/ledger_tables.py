"""The ledger as SQL users see it. Whoever publishes brings its files."""

_CALLS = {
    "call_id": ("VARCHAR", "Hash of the request; other tables list it in call_ids."),
    "experiment": ("VARCHAR", "The experiment that paid. Others replay the reply for nothing."),
    "stage": ("VARCHAR", "What the call was for."),
    "paper": ("VARCHAR", "The paper that the call was for."),
    "model": ("VARCHAR", "The model's name at its endpoint."),
    "endpoint": ("VARCHAR", "The address that answered, or 'local'."),
    "input_tokens": ("BIGINT", "As reported, cached ones included; NULL if unknown."),
    "output_tokens": ("BIGINT", "As reported, reasoning included; NULL if unknown."),
    "cached_tokens": ("BIGINT", "Input read from the provider's cache; NULL if unknown."),
    "reasoning_tokens": ("BIGINT", "Output spent on reasoning; NULL if unknown."),
    "estimated_input_tokens": ("BIGINT", "Our count. Far above input_tokens: the prompt was cut."),
    "cost_usd": ("DOUBLE", "At the price of the time; NULL without a price or without usage."),
    "counted_usd": ("DOUBLE", "Counted against the budget: the cost, or else an estimate of it."),
    "latency_s": ("DOUBLE", "Seconds that the answering attempt took; NULL in a batch."),
    "attempts": ("BIGINT", "Times the request was sent until a reply came."),
    "batch": ("BOOLEAN", "Sent through the Batch API."),
    "finish_reason": ("VARCHAR", "Why the reply ended; 'length' means that it was cut off."),
    "schema_in": ("VARCHAR", "Where the JSON schema went: response_format, prompt or both."),
    "output_limit": ("BIGINT", "The limit on output tokens that was sent, if any."),
    "raw_reply": ("VARCHAR", "The response's body, as it came."),
    "created_at": ("TIMESTAMP", "When the reply came, in UTC."),
    "cache_write_tokens": ("BIGINT", "Input written to the provider's cache; NULL if unknown."),
    "price_source": ("VARCHAR", "'spec', 'local', or the version and entry of genai-prices."),
    "request_outline": ("VARCHAR", "The request as it is stored. Read it in llm_requests."),
}
_TEXTS = {
    "text_id": ("VARCHAR", "Hash of the text. In an outline it follows a line break."),
    "text": ("VARCHAR", "A piece of a request's JSON, or an outline of such pieces."),
}
LEDGER_TABLES: dict[str, tuple[str, dict[str, tuple[str, str]]]] = {
    "llm_calls": ("The ledger: every call paid for.", _CALLS),
    "llm_texts": ("The long texts of requests, each once. Read them in llm_requests.", _TEXTS),
}
"""For each table its comment, and the type and comment of each column."""
