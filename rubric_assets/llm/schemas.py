"""A pydantic model as the JSON schema that OpenAI's strict mode accepts."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel

_DROPPED = {"$defs", "title", "default", "examples", "discriminator", "uniqueItems"}


@lru_cache(maxsize=256)
def reply_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema()
    return strict_schema(schema)


def strict_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Every object is closed and has all its properties required; references are written out."""
    return _strict(schema, schema.get("$defs", {}))


def _strict(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    strict = {key: value for key, value in node.items() if key not in _DROPPED and key != "$ref"}
    if "properties" in strict:
        strict["properties"] = {
            name: _strict(child, definitions) for name, child in strict["properties"].items()
        }
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    if "items" in strict:
        strict["items"] = _strict(strict["items"], definitions)
    if choices := strict.pop("oneOf", None) or strict.get("anyOf"):
        strict["anyOf"] = [_strict(choice, definitions) for choice in choices]
    if "const" in strict:
        strict["enum"] = [strict.pop("const")]
    return strict
