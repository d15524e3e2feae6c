"""The `generate:` section of a spec."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rubric_assets.errors import InputError
from rubric_assets.files import read_text
from rubric_assets.options import Options, SpecPath


@dataclass(frozen=True)
class Setting:
    """One way to write a rubric."""

    name: str
    writer: str | None = "direct"
    """The module of this package whose `WRITER` writes it; None for the floor."""
    example: bool = False
    skill: bool = False
    base: "Setting | None" = None
    """The setting whose rubric is refined. The other fields are then the base's."""
    prompt: str | None = None
    """The user's own instructions."""
    prompt_file: Path | None = field(default=None, compare=False)

    @property
    def scaffold(self) -> bool:
        return self.writer == "scaffold"

    @property
    def needs_model(self) -> bool:
        return self.writer is not None

    @property
    def family(self) -> str | None:
        """Settings of one family have the same instructions, and differ in ingredients alone."""
        return self.prompt or ("direct" if self.scaffold else self.writer)


# The study's ingredients in every mix, from the plainest to the richest.
_MIXES = (
    Setting("direct"),
    Setting("example", example=True),
    Setting("skill-only", skill=True),
    Setting("example+skill", example=True, skill=True),
    Setting("scaffold-only", "scaffold"),
    Setting("scaffold", "scaffold", example=True),
    Setting("scaffold+skill", "scaffold", skill=True),
    Setting("skill", "scaffold", example=True, skill=True),
)
_REFINABLE = (Setting("extract", None), *_MIXES)
SETTINGS = {setting.name: setting for setting in (*_REFINABLE, Setting("grounded", "grounded"))}
_REFINED = {
    f"refined-{base.name}": replace(base, name=f"refined-{base.name}", base=base)
    for base in _REFINABLE
}
_NAMED = {**SETTINGS, "refined": Setting("refined"), **_REFINED}
_STUDY = ("direct", "example", "scaffold", "skill")
_RESERVED = re.compile(r"reference|rating|g-eval|refined-.*|.*-reviewed")
_INSTRUCTIONS_LIMIT_MB = 1
EXAMPLE_SIZE = 40
MAX_STEPS = 40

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
    name: str | None = None
    """What the results call a setting with a prompt of your own."""
    prompt: SpecPath | None = None
    """A text file of instructions, in place of those that `rubrics prompt writer` prints."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if str(key).lower() not in cls.model_fields:
                keys = ", ".join(cls.model_fields)
                raise ValueError(f"unknown key '{key}'; a setting has the keys {keys}")
        return given

    @field_validator("name")
    @classmethod
    def _free(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
            raise ValueError("a name is at most 64 letters, digits, - and _, as in my-prompt")
        if name.lower() in _NAMED or _RESERVED.fullmatch(name.lower()):
            raise ValueError(f"the name '{name}' is reserved; choose another")
        return name

    @model_validator(mode="after")
    def _named_prompt(self) -> Self:
        if (self.name is None) != (self.prompt is None):
            raise ValueError("a setting of your own needs both a `name` and a `prompt` file")
        return self


def _from_switches(on: Switches) -> Setting:
    wanted = (on.example, on.scaffold, on.skill)
    mix = next(s for s in _MIXES if (s.example, s.scaffold, s.skill) == wanted)
    if not (on.name and on.prompt):
        return mix
    try:
        text = read_instructions(on.prompt, "a prompt")
    except InputError as error:
        raise ValueError(str(error)) from None
    return replace(mix, name=on.name, prompt=text, prompt_file=on.prompt)


def read_instructions(path: Path, what: str) -> str:
    text = read_text(path, _INSTRUCTIONS_LIMIT_MB).strip()
    if not text or "\0" in text:
        raise InputError(f"{path}: {what} is plain text, and this file holds none")
    return text


def _as_written(setting: Setting) -> str | dict[str, object]:
    if not setting.prompt:
        return setting.name
    switches = {name: getattr(setting, name) for name in ("example", "scaffold", "skill")}
    return {"name": setting.name, "prompt": str(setting.prompt_file), **switches}


def _setting(value: object, info: ValidationInfo) -> Setting:
    if isinstance(value, Setting):
        return value
    if isinstance(value, dict):
        return _from_switches(Switches.model_validate(value, context=info.context))
    name = str(value).strip().lower()
    if name not in _NAMED:
        close = get_close_matches(name, _NAMED, n=1)
        fix = f"did you mean '{close[0]}'?" if close else f"use {', '.join(SETTINGS)} or refined"
        raise ValueError(f"unknown setting '{value}'; {fix}")
    return _NAMED[name]


_SpecSetting = Annotated[
    Setting,
    PlainValidator(_setting, json_schema_input_type=_Name | Switches),
    PlainSerializer(_as_written),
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
    """Names, or mappings that switch `example`, `scaffold` and `skill` or give a `prompt`."""
    repeats: int = Field(default=1, ge=1)
    """Rubrics for each paper, setting and model."""
    example: ExampleOptions | None = None
    """Without it, writers see a checklist that ships with the product."""
    skill: SkillOptions | None = None
    max_steps: int = Field(default=MAX_STEPS, ge=2)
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
        bases = [setting for setting in _REFINABLE if setting in listed]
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
        distinct = tuple(dict.fromkeys(settings))
        names = [setting.name.lower() for setting in distinct]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two different settings are named '{twice}'")
        return distinct
