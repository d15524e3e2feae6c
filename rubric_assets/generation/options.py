"""The `generate:` section of a spec."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rubric_assets.options import Options, SpecPath


@dataclass(frozen=True)
class Setting:
    """One way to write a rubric."""

    name: str
    example: bool = False
    scaffold: bool = False
    skill: bool = False
    base: "Setting | None" = None
    """The setting whose rubric is refined. The three switches are then the base's."""

    @property
    def needs_model(self) -> bool:
        return (self.base or self).name != "extract"


# From the plainest to the richest.
SETTINGS = {
    setting.name: setting
    for setting in (
        Setting("extract"),
        Setting("direct"),
        Setting("example", example=True),
        Setting("skill-only", skill=True),
        Setting("example+skill", example=True, skill=True),
        Setting("scaffold-only", scaffold=True),
        Setting("scaffold", example=True, scaffold=True),
        Setting("scaffold+skill", scaffold=True, skill=True),
        Setting("skill", example=True, scaffold=True, skill=True),
    )
}
_REFINED = {
    f"refined-{name}": replace(base, name=f"refined-{name}", base=base)
    for name, base in SETTINGS.items()
}
_NAMED = {**SETTINGS, "refined": Setting("refined"), **_REFINED}
_STUDY = ("direct", "example", "scaffold", "skill")
EXAMPLE_SIZE = 40

if TYPE_CHECKING:
    _Name = str
else:
    _Name = Literal[tuple(_NAMED)]


class Switches(Options):
    """A setting given by its ingredients."""

    example: bool = False
    """Show a checklist of another paper."""
    scaffold: bool = False
    """Work in the tool loop."""
    skill: bool = False
    """Give the distilled procedure."""


def _setting(value: object) -> Setting:
    if isinstance(value, Setting):
        return value
    if isinstance(value, dict):
        on = Switches.model_validate(value)
        return next(
            setting
            for setting in SETTINGS.values()
            if setting.needs_model and setting == replace(setting, **on.model_dump())
        )
    name = str(value).strip().lower()
    if name not in _NAMED:
        close = get_close_matches(name, _NAMED, n=1)
        fix = f"did you mean '{close[0]}'?" if close else f"use {', '.join(SETTINGS)} or refined"
        raise ValueError(f"unknown setting '{value}'; {fix}")
    return _NAMED[name]


_SpecSetting = Annotated[
    Setting,
    PlainValidator(_setting, json_schema_input_type=_Name | Switches),
    PlainSerializer(lambda setting: setting.name, return_type=str),
]


class ExampleOptions(Options):
    paper: str | None = None
    """The paper whose reference rubric is the example."""
    file: SpecPath | None = None
    """A rubric file to show instead."""
    size: int = Field(default=EXAMPLE_SIZE, ge=1)
    """A longer rubric is condensed to this many criteria."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.paper is None) == (self.file is None):
            raise ValueError("give the example either a `paper` or a `file`")
        return self


class SkillOptions(Options):
    model: str | None = None
    """The entry of `models` that distils the procedure."""
    paper: str | None = None
    """The paper of the recorded run."""
    file: SpecPath | None = None
    """A procedure already written, as text."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.file and (self.model or self.paper):
            raise ValueError("give the skill either a `file`, or a `model` and a `paper`")
        return self


class GenerateOptions(Options):
    models: tuple[str, ...] = ()
    """The entries of `models` that write rubrics."""
    settings: tuple[_SpecSetting, ...] = Field(default=None, validate_default=True)
    """Names, or mappings that switch `example`, `scaffold` and `skill` separately."""
    repeats: int = Field(default=1, ge=1)
    """Rubrics for each paper, setting and model."""
    example: ExampleOptions | None = None
    """Without it, writers see a checklist that ships with the product."""
    skill: SkillOptions | None = None
    max_steps: int = Field(default=40, ge=2)
    """Turns in the tool loop. A paper read in parts gets three more for each further part."""

    @field_validator("models")
    @classmethod
    def _distinct(cls, models: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(models))

    @field_validator("settings", mode="before")
    @classmethod
    def _listed(cls, value: object, info: ValidationInfo) -> object:
        if value is None:
            return [*_STUDY, "extract"] if info.data.get("models") else ["extract"]
        return [value] if isinstance(value, str) else value

    @field_validator("settings")
    @classmethod
    def _complete(cls, listed: tuple[Setting, ...], info: ValidationInfo) -> tuple[Setting, ...]:
        """Each setting once, and a refined one after its base."""
        has_model = bool(info.data.get("models", True))
        bases = [setting for setting in SETTINGS.values() if setting in listed]
        base = bases[-1] if bases else SETTINGS["direct" if has_model else "extract"]
        settings: list[Setting] = []
        for setting in listed:
            if setting.name == "refined":
                setting = replace(base, name="refined", base=base)
            if setting.needs_model and not has_model:
                raise ValueError(
                    f"the setting '{setting.name}' needs a model: name one under `generate.models`"
                )
            settings += [setting.base, setting] if setting.base else [setting]
        return tuple(dict.fromkeys(settings))
