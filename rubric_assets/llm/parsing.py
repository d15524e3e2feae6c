"""Finding the JSON in what a model wrote. Whatever is doubtful raises ValueError."""

import json
import re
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
    return text[_scan(text)[0] :].strip()


def objects_in(text: str) -> list[dict[str, Any]]:
    """The JSON objects outside any reasoning."""
    _, objects = _scan(text)
    for found in objects:
        if isinstance(found, ValueError):
            # A piece of a broken object may be a quotation that looks like an answer.
            raise ValueError(f"the reply is not valid JSON: {found}")
    return objects


def read_structured(text: str, schema: type[Schema]) -> Schema:
    """The one object in `text`, outside any reasoning, that fits `schema`."""
    objects = objects_in(text)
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


def _scan(text: str) -> tuple[int, list[Any]]:
    """Where the answer starts, and its objects. A tag that is quoted in an object is no tag."""
    start = position = broken = 0
    thinking = False
    objects: list[Any] = []
    while mark := _LANDMARK.search(text, position):
        position = mark.end()
        if mark["close"]:
            start, thinking, objects = position, False, []
        elif mark["open"]:
            thinking = True
        elif not thinking and broken < _MAX_BROKEN_OBJECTS:
            try:
                end = _object_end(text, mark.start())
                objects.append(read_json(text[mark.start() : end]))
                position = end
            except ValueError as error:
                objects.append(error)
                broken += 1
    if thinking:
        return len(text), []
    if broken >= _MAX_BROKEN_OBJECTS:
        objects.append(ValueError("too many broken objects"))
    return start, objects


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
