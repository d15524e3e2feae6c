"""The base of every section of a spec."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


class Options(BaseModel):
    """Refuses unknown keys. An attribute's docstring becomes its help in editors."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


def _existing(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path.cwd())
    # Specs written on Windows separate folders with backslashes.
    resolved: Path = (folder / Path(str(path).replace("\\", "/")).expanduser()).resolve()
    if not resolved.exists():
        raise ValueError(f"{resolved} does not exist (paths are relative to the spec file)")
    return resolved


SpecPath = Annotated[Path, AfterValidator(_existing)]
