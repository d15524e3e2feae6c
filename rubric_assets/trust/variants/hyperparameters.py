"""Harm to a setting: a value that the paper states is changed wherever the repository sets it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.trust.variants.edits import Change, Edit, replace_columns, replace_lines
from rubric_assets.trust.variants.notebooks import is_notebook
from rubric_assets.trust.variants.settings import (
    Hyperparameter,
    settings_in,
    settings_in_effect,
    settings_in_text,
)
from rubric_assets.trust.variants.stated import StatedValues, is_typical_hyperparameter
from rubric_assets.trust.variants.survey import Survey

_INCIDENTAL = re.compile(
    r"^(dim|axis|[ijxy]|size|seed|index|indent|version|port|width|height|alpha_?line)$"
    r"|font|figsize|worker|verbose|(^|_)(log|save|print|plot|checkpoint)"
)
_SHELL = (".sh", ".bash", ".slurm", ".sbatch")
_LARGEST_CONFIG = 100_000

Key = tuple[str, float]


def change_hyperparameter(survey: Survey) -> Iterator[Change]:
    stated = StatedValues(survey.description)
    in_text = _grouped(_text_settings(survey))
    in_effect = _grouped(
        settings_in_effect(list(survey.reach.modules), list(survey.reach.definitions))
    )
    read = _names_read(survey)
    keys = [key for key in {*in_text, *in_effect} if _matters(key, read, in_text)]
    values = {name: stated.of(name) for name in {name for name, _ in keys}}

    def rate(key: Key) -> tuple[str, float]:
        name, value = key
        typical = is_typical_hyperparameter(name)
        score = 1 + 3 * typical if value in values[name] else typical and not survey.paper
        return f"{name}={value}", float(score)

    everywhere = _grouped(
        setting
        for module in survey.modules.values()
        if module.path in survey.own
        for setting in settings_in(module, list(ast.walk(module.tree)))
    )
    for key in survey.ordered("change_hyperparameter", (k for k in keys if rate(k)[1]), rate):
        places = [*in_text[key], *everywhere[key]]
        if places and (literal := _other_value(places, values[key[0]])):
            paths = ", ".join(dict.fromkeys(place.path for place in places))
            yield Change(
                f"Changed {places[0].name} from {places[0].literal} to {literal} in {paths}",
                tuple(_edits(survey, places, literal)),
            )


def _grouped(settings: Iterable[Hyperparameter]) -> dict[Key, list[Hyperparameter]]:
    groups: dict[Key, list[Hyperparameter]] = defaultdict(list)
    for setting in settings:
        groups[setting.name.lower().replace("-", "_"), setting.value].append(setting)
    return groups


def _text_settings(survey: Survey) -> Iterator[Hyperparameter]:
    for path in survey.own:
        text = survey.files[path]
        is_config = kind_of(path) == "config" and len(text) < _LARGEST_CONFIG
        is_code = path in survey.unparsed_sources or path.endswith(_SHELL)
        if (is_config or is_code) and not is_notebook(path):
            yield from settings_in_text(path, text)


def _names_read(survey: Survey) -> set[str]:
    """Names that running code reads or hands on. A setting under any other name is dead."""
    names = set(survey.reach.names)
    for module in survey.reach.modules:
        names.update(n.arg or "" for n in ast.walk(module.tree) if isinstance(n, ast.keyword))
    for path in survey.unparsed_sources:
        names.update(re.findall(r"\w+", survey.files[path]))
    return {name.lower() for name in names}


def _matters(key: Key, read: set[str], in_text: dict[Key, list[Hyperparameter]]) -> bool:
    name, value = key
    commands = {
        given
        for (flag, given), places in in_text.items()
        if flag == name and any(place.path.endswith(_SHELL) for place in places)
    }
    overridden = bool(commands) and value not in commands
    # 0 and 1 start counters and stand everywhere in a paper.
    return value not in (0, 1) and name in read and not overridden and not _INCIDENTAL.search(name)


def _other_value(places: list[Hyperparameter], stated: set[float]) -> str | None:
    """Far from the old value, of the same type, and none that the paper also uses."""
    value = places[0].value
    whole = any(place.literal.replace("_", "").isdigit() for place in places)
    factors = (0.25, 4, 7) if whole else (0.1, 0.03) if value >= 0.1 else (10, 0.1, 0.03)
    for factor in factors:
        other = float(int(value * factor)) if whole else float(f"{value * factor:.6g}")
        if 0 < other < 1e15 and other not in stated:
            # YAML 1.1 reads 1e-05 as a string.
            return str(int(other)) if whole else np.format_float_positional(other, trim="0")
    return None


def _edits(survey: Survey, places: list[Hyperparameter], literal: str) -> Iterator[Edit]:
    spans: dict[tuple[str, int], set[tuple[int, int, str]]] = defaultdict(set)
    for place in places:
        spans[place.path, place.line].add(
            (place.column, place.column + len(place.literal), literal)
        )
    for (path, number), on_line in spans.items():
        line = survey.files[path].split("\n")[number - 1]
        yield replace_lines(path, number, number, [replace_columns(line, on_line)])
