"""The base of every section of a spec."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

LATEST_SPEC_VERSION = 2
_VERSION = ContextVar("spec_version", default=LATEST_SPEC_VERSION)


def spec_version() -> int:
    """Of the spec that is being read. Options made outside a spec have today's defaults."""
    return _VERSION.get()


@contextmanager
def defaults_of(version: int) -> Iterator[None]:
    token = _VERSION.set(version)
    try:
        yield
    finally:
        _VERSION.reset(token)


class Options(BaseModel):
    """Refuses unknown keys. An attribute's docstring becomes its help in editors."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )

    _version: int = PrivateAttr(default_factory=spec_version)

    @property
    def spec_version(self) -> int:
        """A version 1 spec keeps the defaults that it had, and sends the requests that it sent."""
        return self._version

    @model_validator(mode="before")
    @classmethod
    def _as_people_type(cls, given: Any) -> Any:
        """Keys and choices in any letter case, a lone value for a list, an empty key as unset."""
        if not isinstance(given, dict):
            return given
        tidy = {}
        for key, value in given.items():
            name = str(key).lower()
            if field := cls.model_fields.get(name):
                if value is not None:
                    tidy[name] = _tidy(value, field.annotation)
            else:
                tidy[str(key)] = value
        return tidy


def _tidy(value: Any, annotation: Any) -> Any:
    if get_origin(annotation) is Literal and isinstance(value, str):
        return value.lower()
    for kind in (annotation, *get_args(annotation)):
        if get_origin(kind) is tuple and not isinstance(value, dict):
            items = value if isinstance(value, list | tuple) else [value]
            return [_tidy(item, get_args(kind)[0]) for item in items]
    return value


def _existing(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path.cwd())
    # Specs written on Windows separate folders with backslashes.
    resolved: Path = (folder / Path(str(path).replace("\\", "/")).expanduser()).resolve()
    if not resolved.exists() and not (info.context or {}).get("past"):
        raise ValueError(f"{resolved} does not exist (paths are relative to the spec file)")
    return resolved


SpecPath = Annotated[Path, AfterValidator(_existing)]
