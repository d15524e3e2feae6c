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
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import PydanticUseDefault

from rubric_assets.judging.verdicts import Finding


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


def _number(value: Any) -> Any:
    return _plain(value).removeprefix("criterion").strip(" _#") if isinstance(value, str) else value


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


def _finding(value: Any) -> Any:
    return _plain(value).replace(" ", "_").replace("-", "_") if isinstance(value, str) else value


_Texts = Annotated[list[str], BeforeValidator(_as_list), _Optional]


class BatchRuling(_AnyCase):
    criterion: Annotated[int, BeforeValidator(_number)] = 0
    reasoning: Annotated[str, _Optional] = ""
    citations: Annotated[list[Quote], BeforeValidator(_objects)] = Field(default_factory=list)
    verdict: Annotated[Literal["pass", "fail"], BeforeValidator(_plain)]
    finding: Annotated[Finding | SkipJsonSchema[None], BeforeValidator(_finding), _Optional] = None
    doubtful: Annotated[bool, _Optional] = False
    read: _Texts = Field(default_factory=list)
    search: _Texts = Field(default_factory=list)


# A list, not a key for each criterion: the schema is part of the prefix that providers cache.
class BatchRulings(_AnyCase):
    rulings: list[BatchRuling]

    @model_validator(mode="before")
    @classmethod
    def _lone_ruling(cls, value: Any) -> Any:
        is_lone = isinstance(value, dict) and "verdict" in map(str.lower, value)
        return {"rulings": [value]} if is_lone else value

    def by_number(self, count: int) -> dict[int, BatchRuling]:
        """Some may be missing. Raises ValueError where a verdict could go to the wrong one."""
        if count == len(self.rulings) == 1:
            return {1: self.rulings[0]}
        numbers = [ruling.criterion for ruling in self.rulings]
        if not numbers or len(set(numbers)) < len(numbers) or set(numbers) - {*range(1, count + 1)}:
            raise ValueError(f"give one ruling for each criterion, numbered from 1 to {count}")
        return dict(zip(numbers, self.rulings, strict=True))


Ruled = Ruling | BatchRuling


@cache
def ruling_schema(criteria: int) -> type[BaseModel]:
    """For a group, one required key a criterion, so that none can be skipped or mixed up."""
    if criteria == 1:
        return Ruling
    fields: dict[str, Any] = {f"criterion_{n + 1}": (Ruling, ...) for n in range(criteria)}
    return create_model("Rulings", __base__=_AnyCase, **fields)


def rulings_in(reply: BaseModel) -> list[Ruling]:
    return [reply] if isinstance(reply, Ruling) else [ruling for _, ruling in reply]
