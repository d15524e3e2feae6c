"""The small YAML files that describe a paper or a candidate."""

from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import read_text


def read_sidecar(path: Path | None) -> dict[str, str]:
    """Its plain values, by key in lower case."""
    import yaml

    if path is None:
        return {}
    try:
        # Every value is text as typed: a system may be called `4.10` or `no`.
        document = yaml.load(read_text(path, limit_mb=1), Loader=yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or "it cannot be read"
        raise InputError(f"{place}: not valid YAML ({problem})") from error
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`")
    return {
        key.lower(): value.strip()
        for key, value in document.items()
        if isinstance(value, str) and value.strip() not in ("", "~", "null")
    }
