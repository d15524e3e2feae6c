"""What a judging model answers. Lenient around the verdict, strict about the verdict itself."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
    model_validator,
)
from pydantic_core import PydanticUseDefault


def _or_default(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value] if value else []


def _objects(value: Any) -> Any:
    return [item for item in _as_list(value) if isinstance(item, dict | BaseModel)]


def _plain(value: Any) -> Any:
    return value.strip(" .*\n").lower() if isinstance(value, str) else value


_Optional = WrapValidator(_or_default)


class _AnyCase(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _lower_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        lowered = {str(key).lower(): item for key, item in value.items()}
        if len(lowered) < len(value):
            raise ValueError("a key is given twice")
        return lowered


class Quote(_AnyCase):
    path: Annotated[str, _Optional] = Field("", validation_alias=AliasChoices("path", "file"))
    quote: Annotated[str, _Optional] = ""


class Ruling(_AnyCase):
    reasoning: Annotated[str, _Optional] = ""
    citations: Annotated[list[Quote], BeforeValidator(_objects)] = Field(default_factory=list)
    verdict: Annotated[Literal["pass", "fail"], BeforeValidator(_plain)]
    doubtful: Annotated[bool, _Optional] = False
    missing: Annotated[list[str], BeforeValidator(_as_list), _Optional] = Field(
        default_factory=list
    )


@cache
def ruling_schema(criteria: int) -> type[BaseModel]:
    """For a group, one required key a criterion, so that none can be skipped or mixed up."""
    if criteria == 1:
        return Ruling
    fields: dict[str, Any] = {f"criterion_{n + 1}": (Ruling, ...) for n in range(criteria)}
    return create_model("Rulings", __base__=_AnyCase, **fields)


def rulings_in(reply: BaseModel) -> list[Ruling]:
    return [reply] if isinstance(reply, Ruling) else [ruling for _, ruling in reply]
