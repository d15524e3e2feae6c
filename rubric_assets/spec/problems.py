"""What is wrong with a spec, in words that point to the fix."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rubric_assets.corpus.discovery import find_papers
from rubric_assets.errors import InputError
from rubric_assets.generation.options import SETTINGS
from rubric_assets.judging.options import SIMILARITY, JudgeOptions
from rubric_assets.rubric.categories import EVIDENCE_OF
from rubric_assets.rubric.own_categories import category_key
from rubric_assets.spec.model import NAME_PATTERN, NO_MODEL, Spec
from rubric_assets.warehouse.tables.judges import HEADLINE_JUDGE

Place = tuple[str | int, ...]

_NAME_RULE = "a name is at most 64 letters, digits, - and _, and starts with a letter or a digit"
_RESERVED_ROWS = re.compile(r"reference|rating|g-eval|refined(-.*)?")
_MOST_CHOICES_SHOWN = 20
_LONGEST_CATEGORY = 60


@dataclass(frozen=True)
class Problem:
    place: Place
    message: str


def shape_problems(error: ValidationError) -> Iterator[Problem]:
    details = error.errors(include_url=False)
    problems = [Problem(detail["loc"], _explain(detail)) for detail in details]
    for detail, problem in zip(details, problems, strict=True):
        # A misspelt key is also a missing one, and a bad item also leaves its list short.
        said = f"did you mean '{problem.place[-1]}'" if problem.place else None
        misspelt = detail["type"] == "missing" and any(said and said in p.message for p in problems)
        if not misspelt and not (detail["type"] == "too_short" and detail["input"]):
            yield problem


def meaning_problems(spec: Spec) -> Iterator[Problem]:
    yield from _names(spec)
    yield from _categories(spec)
    yield from _models(spec)
    yield from _judged(spec)
    yield from _papers(spec)
    for place, folder in [
        (("candidates", "path"), spec.candidates and spec.candidates.path),
        *((("imports", name, "path"), entry.path) for name, entry in spec.imports.items()),
    ]:
        if folder and not folder.is_dir():
            yield Problem(place, f"{folder} is a file; give the folder that holds it")
    if spec.trust and not spec.candidates:
        yield Problem(("trust",), "it damages one of the `candidates`; add that section")
    if spec.schedule is not None and not _is_cron(spec.schedule):
        yield Problem(("schedule",), 'not a cron expression; "0 3 * * *" is daily at 03:00 UTC')


def _explain(detail: ErrorDetails) -> str:
    key = str(detail["loc"][-1]) if detail["loc"] else ""
    match detail["type"]:
        case "extra_forbidden" if key in ("api_key", "key", "token"):
            return "keys stay out of specs; name the variable that holds it with `api_key_env`"
        case "extra_forbidden":
            return _unknown("key", key, _keys_at(detail["loc"][:-1]))
        case "missing":
            return "this key is missing" + ("; add `version: 2`" if key == "version" else "")
        case "literal_error" if key == "version":
            return f"this release reads versions 1 and 2 (without quotes), not {detail['input']!r}"
        case "literal_error":
            choices = re.findall(r"'([^']*)'", detail["ctx"]["expected"])
            return _unknown("value", str(detail["input"]), choices)
        case "string_pattern_mismatch" if key == "name":
            return _NAME_RULE
        case "model_type":
            return f"expected a mapping with the keys {', '.join(_keys_at(detail['loc']))}"
        case "tuple_type":
            return "expected a list, such as [a, b]"
        case _:
            return detail["msg"].removeprefix("Value error, ")


def _keys_at(place: Place) -> list[str]:
    section: type[BaseModel] = Spec
    for part in place:
        if field := section.model_fields.get(str(part)):
            section = next(_sections_in(field.annotation), section)
    return list(section.model_fields)


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _unknown(kind: str, name: str, known: Iterable[str]) -> str:
    choices = list(known)
    if close := get_close_matches(name.lower(), choices, n=1):
        return f"unknown {kind} '{name}'; did you mean '{close[0]}'?"
    shown = ", ".join(choices[:_MOST_CHOICES_SHOWN])
    return f"unknown {kind} '{name}'; " + (f"choose from {shown}" if shown else "there are none")


def _names(spec: Spec) -> Iterator[Problem]:
    for name in spec.models:
        if name.lower() in (NO_MODEL, SIMILARITY):
            yield Problem(("models", name), "this name is reserved; choose another")
    for name, judge in spec.judges.items():
        if name.lower() == HEADLINE_JUDGE:
            yield Problem(("judges", name), "this name is reserved; choose another")
        elif not re.fullmatch(NAME_PATTERN, name):
            yield Problem(("judges", name), _NAME_RULE)
        if judge.baselines:
            yield Problem(("judges", name, "baselines"), "only `judge` rates without a rubric")
    # A setting that is newer than a spec takes no name from it.
    settings = {*(set(SETTINGS) - {"grounded"}), *(each.name for each in spec.generate.settings)}
    for name in spec.imports:
        if name in settings or _RESERVED_ROWS.fullmatch(name):
            yield Problem(("imports", name), "this name is reserved; choose another")
        elif not re.fullmatch(NAME_PATTERN, name):
            yield Problem(("imports", name), _NAME_RULE)


def _categories(spec: Spec) -> Iterator[Problem]:
    first: dict[str, str] = {}
    for name, category in spec.categories.items():
        place, key = ("categories", name), category_key(name)
        if not key or len(name) > _LONGEST_CATEGORY or name != " ".join(name.split()):
            yield Problem(place, f"a name is one line of 1 to {_LONGEST_CATEGORY} characters")
        elif first.setdefault(key, name) != name:
            yield Problem(place, f"a file's label could not tell it from '{first[key]}'")
        elif (usual := EVIDENCE_OF.get(name, category.evidence)) != category.evidence:
            yield Problem(place, f"this built-in category's evidence is {usual}")


def _judges(spec: Spec) -> list[tuple[Place, JudgeOptions]]:
    return [(("judge",), spec.judge), *((("judges", n), j) for n, j in spec.judges.items())]


def _judged(spec: Spec) -> Iterator[Problem]:
    known = ["reference", *(each.name for each in spec.generate.settings), *spec.imports]
    for at, judge in _judges(spec):
        for number, name in enumerate(judge.only):
            if name not in known:
                yield Problem((*at, "only", number), _unknown("rubric", name, known))
            elif name == "reference" and not judge.reference:
                yield Problem((*at, "only", number), "`reference: false` leaves it unjudged")


def _models(spec: Spec) -> Iterator[Problem]:
    skill = spec.generate.skill
    uses: list[tuple[Place, str | None]] = [
        *((("generate", "models", n), name) for n, name in enumerate(spec.generate.models)),
        (("generate", "skill", "model"), skill.model if skill else None),
        (("metrics", "model"), spec.metrics.model),
    ]
    for at, judge in _judges(spec):
        uses += [((*at, "model"), judge.model), ((*at, "escalate_to"), judge.escalate_to)]
        uses += [((*at, "panel", n), name) for n, name in enumerate(judge.panel)]
    for place, name in uses:
        may_be_none = place[0] in ("judge", "judges") and place[-1] == "model"
        known = [*spec.models, SIMILARITY] if may_be_none else list(spec.models)
        if name is not None and name not in known:
            yield Problem(place, f"{_unknown('model', name, known)} (see `models`)")
    if spec.budget_usd is not None:
        for name, model in spec.used_models.items():
            if model.price_source is None:
                yield Problem(
                    ("models", name),
                    "`budget_usd` needs this model's price in dollars per million tokens; "
                    "add `price: {input: 0, output: 0}` if it is free",
                )


def _papers(spec: Spec) -> Iterator[Problem]:
    try:
        sources = {source.id: source for source in find_papers(spec.papers.path)}
    except (InputError, OSError) as error:
        yield Problem(("papers", "path"), str(error))
        return
    example, skill = spec.generate.example, spec.generate.skill
    good = spec.trust.candidate if spec.trust else ""
    uses: list[tuple[Place, str | None]] = [
        *((("papers", "only", n), paper) for n, paper in enumerate(spec.papers.only or ())),
        *((("papers", "topics", paper), paper) for paper in spec.papers.topics),
        *((("trust", "candidate", paper), paper) for paper in good if isinstance(good, dict)),
        (("generate", "example", "paper"), example.paper if example else None),
        (("generate", "skill", "paper"), skill.paper if skill else None),
    ]
    for place, paper in uses:
        if paper is not None and paper not in sources:
            yield Problem(place, _unknown("paper", paper, sources))
    if example and example.paper in sources and not sources[example.paper].reference:
        yield Problem(
            ("generate", "example", "paper"),
            f"'{example.paper}' has no rubric beside it; name a paper that has, or give a `file`",
        )


def _is_cron(expression: str) -> bool:
    from croniter import croniter

    has_five_fields = len(expression.split()) == 5
    return (has_five_fields or expression.startswith("@")) and croniter.is_valid(expression)
