"""Finding the JSON in what a model wrote. Whatever is doubtful raises ValueError."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from rubric_assets.llm.interface import Schema

_THOUGHT = r"think|thinking|thought|reasoning"
_LANDMARK = re.compile(
    rf'(?P<object>\{{\s*["\'}}])|(?P<open><(?:{_THOUGHT})>|\[THINK\])'
    rf"|(?P<close></(?:{_THOUGHT})>|\[/THINK\]|<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_STRING_OR_BRACE = re.compile(_STRING.pattern + r"|[{}]", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[A-Za-z]+|.)", re.DOTALL)
# These commands begin like JSON's escapes for a tab, a new line and a carriage return.
_LATEX = re.compile(
    r"t(?:heta|au|imes|ilde|anh|frac|riangle\w*|herefore|ext(?:bf|it|rm|tt|sc|sf|style|normal)?)"
    r"|n(?:abla|eq|otin|ewline|onumber|olimits|leq|geq|mid)"
    r"|r(?:ho|ight|ightarrow|angle|floor|ceil|vert|Vert|brace)"
)
# These are also what may start a line of code, so they count only among other LaTeX.
_MAYBE_LATEX = {"nu", "ne", "neg", "to", "top", "tan", "tag", "rm", "ref"}
_MATH = re.compile(r"\$[^$]{1,200}\$")
_MAX_BROKEN_OBJECTS = 100


def without_reasoning(text: str) -> str:
    return text[_scan(text).start :].strip()


def objects_in(text: str, keys: Iterable[str]) -> list[dict[str, Any]]:
    """The JSON objects outside any reasoning. `keys` are those of an answer."""
    scan = _scan(text)
    if scan.problem:
        # Code that is quoted in the prose does no harm. But beside a broken answer, a good object
        # may be a quotation that looks like an answer.
        edges = [scan.start, *(edge for span in scan.objects for edge in span), len(text)]
        prose = " ".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        answers = any(re.search(rf"""["']{re.escape(key)}["']\s*:""", prose) for key in keys)
        if answers or scan.unclosed:
            raise ValueError(f"the reply is not valid JSON: {scan.problem}")
    return list(scan.objects.values())


def read_structured(text: str, schema: type[Schema]) -> Schema:
    """The one object in `text`, outside any reasoning, that fits `schema`."""
    objects = objects_in(text, schema.model_fields)
    if not objects:
        raise ValueError("the reply holds no JSON object")
    values: list[Schema] = []
    problem = ""
    for found in objects:
        try:
            values.append(schema.model_validate_json(json.dumps(found)))
        except ValidationError as error:
            problem = "; ".join(
                f"{'.'.join(map(str, each['loc'])) or 'the reply'}: {each['msg']}"
                for each in error.errors()[:5]
            )
    if not values:
        raise ValueError(problem)
    if any(value != values[0] for value in values):
        raise ValueError("the reply holds several different answers")
    return values[0]


def read_json(text: str) -> Any:
    """Like `json.loads`, but LaTeX with single backslashes survives."""
    try:
        value = json.loads(
            _STRING.sub(_keep_latex, text), strict=False, object_pairs_hook=_unambiguous
        )
        return json.loads(storable(json.dumps(value, ensure_ascii=False)))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def storable(text: str) -> str:
    """Half of a surrogate pair is valid in JSON, and in no file or database."""
    return text.encode(errors="replace").decode()


@dataclass
class _Scan:
    start: int = 0
    """Of the answer, after any reasoning."""
    objects: dict[tuple[int, int], dict[str, Any]] = field(default_factory=dict)
    problem: str = ""
    unclosed: bool = False
    broken_until: int = 0


def _scan(text: str) -> _Scan:
    """A tag that is quoted in an object is no tag."""
    scan, position, broken, thinking = _Scan(), 0, 0, False
    while mark := _LANDMARK.search(text, position):
        position = mark.end()
        if mark["close"]:
            scan, thinking = _Scan(position), False
        elif mark["open"]:
            thinking = True
        elif not thinking and broken < _MAX_BROKEN_OBJECTS:
            end = None
            try:
                end = _object_end(text, mark.start())
                found, position = read_json(text[mark.start() : end]), end
                if mark.start() >= scan.broken_until:
                    scan.objects[mark.start(), end] = found
            except ValueError as error:
                scan.problem, broken = scan.problem or str(error), broken + 1
                scan.unclosed |= end is None
                scan.broken_until = max(scan.broken_until, end or 0)
    if thinking:
        return _Scan(len(text))
    if broken >= _MAX_BROKEN_OBJECTS:
        scan.problem, scan.unclosed = scan.problem or "too many broken objects", True
    return scan


def _object_end(text: str, start: int) -> int:
    depth = 0
    for token in _STRING_OR_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    raise ValueError("an object is never closed")


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise ValueError(f'"{key}" is given twice')
    return found


def _keep_latex(string: re.Match[str]) -> str:
    literal = string[0]
    among_latex = any(map(_is_latex, _ESCAPE.findall(literal))) or any(
        word in _MAYBE_LATEX for math in _MATH.findall(literal) for word in _ESCAPE.findall(math)
    )

    def repair(escape: re.Match[str]) -> str:
        word = escape[1]
        if word == "'":
            return word
        is_latex = _is_latex(word) or (among_latex and word in _MAYBE_LATEX)
        return "\\" + escape[0] if is_latex else escape[0]

    return _ESCAPE.sub(repair, literal)


def _is_latex(word: str) -> bool:
    if word[0] in "tnr":
        return bool(_LATEX.fullmatch(word))
    return word not in "\"\\/'" and not re.fullmatch(r"u[0-9a-fA-F]{4}", word)
