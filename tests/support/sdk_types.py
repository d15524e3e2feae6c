"""Checking a request against the types of its API's own SDK."""

import collections.abc
import types
import typing

import typing_extensions


def fits(value, kind):
    """Unlike pydantic, this looks into iterables and refuses keys that a TypedDict lacks."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is typing.Literal:
        return value in arguments
    if typing_extensions.is_typeddict(kind):
        return isinstance(value, dict) and _fits_keys(value, kind)
    if origin in (dict, collections.abc.Mapping):
        return isinstance(value, dict)
    if origin is not None:
        return isinstance(value, list) and all(fits(each, arguments[0]) for each in value)
    return isinstance(value, (int, float) if kind is float else kind)


def _fits_keys(value, kind):
    marked = typing_extensions.get_type_hints(kind, include_extras=True)
    required = {key for key, hint in marked.items() if typing.get_origin(hint) is typing.Required}
    hints = typing_extensions.get_type_hints(kind)
    return required <= value.keys() <= hints.keys() and all(
        fits(part, hints[key]) for key, part in value.items()
    )
