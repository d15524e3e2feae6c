"""The APIs' formats. Inside the product, requests and replies have the shape of chat completions.

An assistant's message keeps its reply's own blocks under `NATIVE`, so that the model gets its
reasoning back unchanged. A message that ends a prefix worth caching is marked with `CACHE`.
"""

from typing import Any

NATIVE = "native"
CACHE = "cache"


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def without_nulls(block: dict[str, Any]) -> dict[str, Any]:
    """Servers write nulls that they refuse to read."""
    return {name: value for name, value in block.items() if value is not None}
