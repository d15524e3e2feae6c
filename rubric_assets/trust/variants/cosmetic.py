"""Harmless changes within a file: reformat, strip comments, rename locals."""

import ast
import io
import json
import re
import tokenize
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count

from rubric_assets.trust.variants.edits import Change, replace_columns, replace_lines
from rubric_assets.trust.variants.python import Definition, Function, Module, parse
from rubric_assets.trust.variants.survey import Survey

Spans = dict[int, list[tuple[int, int, str]]]
"""By line number: the columns to replace, and with what."""

_DIRECTIVE = re.compile(r"#!|#.*coding[:=]")
_SCOPES = Function | ast.Lambda | ast.ClassDef | ast.comprehension
_REFLECTIVE = {"locals", "vars", "dir", "eval", "exec", "currentframe", "_getframe", "f_locals"}
_LINE_COMMENTS = {"r": "#", "jl": "#", "c": "//", "cc": "//", "cpp": "//", "java": "//", "m": "%"}


def reformat(survey: Survey) -> Iterator[Change]:
    yield from _by_tokens(survey, "reformat", "Reformatted", _respaced)
    for path in survey.paths("reformat", (p for p in survey.own if p.endswith(".json"))):
        text = survey.files[path]
        if path in survey.code and (lines := _reindented_json(text)):
            edit = replace_lines(path, 1, text.rstrip("\n").count("\n") + 1, lines)
            yield Change(f"Reformatted {path}", (edit,))


def strip_comments(survey: Survey) -> Iterator[Change]:
    yield from _by_tokens(survey, "strip_comments", "Stripped the comments of", _uncommented)
    for path in survey.paths("strip_comments", survey.unparsed_sources):
        if mark := _LINE_COMMENTS.get(path.rpartition(".")[2].lower()):
            # Without a parser, only the comments that open a file are sure to be comments.
            header = re.match(rf"(?:{mark}(?![!={{])[^\n\\]*\n)+", survey.files[path])
            if header:
                edit = replace_lines(path, 1, header[0].count("\n"))
                yield Change(f"Stripped the opening comments of {path}", (edit,))


def _by_tokens(
    survey: Survey, kind: str, verb: str, rewrite: Callable[[list[tokenize.TokenInfo]], Spans]
) -> Iterator[Change]:
    """One function at a time, as harm is done; then the files in which no function changed."""
    done: set[Module] = set()
    for definition in survey.definitions(kind):
        module, start, end = definition.module, definition.start, definition.end
        if definition.is_function and (lines := _rewritten(module, start, end, rewrite)):
            done.add(module)
            edit = replace_lines(module.path, start, end, lines)
            yield Change(f"{verb} {definition.label}", (edit,))
    rest = {module.path: module for module in survey.reach.modules if module not in done}
    for path in survey.paths(kind, (path for path in rest if path.endswith(".py"))):
        end = len(rest[path].lines)
        if lines := _rewritten(rest[path], 1, end, rewrite):
            yield Change(f"{verb} {path}", (replace_lines(path, 1, end, lines),))


def _rewritten(
    module: Module, start: int, end: int, rewrite: Callable[[list[tokenize.TokenInfo]], Spans]
) -> list[str] | None:
    """The new lines, if they differ and the file's syntax tree is still the same."""
    old = module.lines[start - 1 : end]
    try:
        spans = rewrite(list(tokenize.generate_tokens(io.StringIO("\n".join(old)).readline)))
        lines = [
            new
            for number, line in enumerate(old, start=1)
            if (new := replace_columns(line, spans.get(number, ()))) or not line
        ]
        if lines == old:
            return None
        tree = parse("\n".join([*module.lines[: start - 1], *lines, *module.lines[end:]]))
        return lines if tree and ast.dump(tree) == ast.dump(module.tree) else None
    except (tokenize.TokenError, SyntaxError, RecursionError):
        return None


def _uncommented(tokens: list[tokenize.TokenInfo]) -> Spans:
    return {
        token.start[0]: [(len(token.line[: token.start[1]].rstrip()), token.end[1], "")]
        for token in tokens
        if token.type == tokenize.COMMENT and not _DIRECTIVE.match(token.string)
    }


def _respaced(tokens: list[tokenize.TokenInfo]) -> Spans:
    """Another width of indentation, and the other kind of quotation mark."""
    spans: Spans = defaultdict(list)
    indents = [token.string for token in tokens if token.type == tokenize.INDENT]
    # A method keeps the indentation of its class.
    margin = indents.pop(0) if tokens[0].type == tokenize.INDENT else ""
    step = "    " if indents and indents[0] == f"{margin}  " else "  "
    depth, opens_line = -bool(margin), True
    for token in tokens:
        depth += (token.type == tokenize.INDENT) - (token.type == tokenize.DEDENT)
        row, column = token.start
        if token.string.strip() and opens_line:
            spans[row].append((0, column, margin + step * depth))
            opens_line = token.type == tokenize.COMMENT
        opens_line |= token.type == tokenize.NEWLINE
        if token.type == tokenize.STRING and re.fullmatch(r"""(['"])[^'"\\\n]*\1""", token.string):
            mark = "'" if token.string[0] == '"' else '"'
            spans[row].append((column, token.end[1], mark + token.string[1:-1] + mark))
    return spans


def _reindented_json(text: str) -> list[str] | None:
    try:
        lines = json.dumps(json.loads(text), indent=3, ensure_ascii=False).split("\n")
    except (ValueError, RecursionError):
        return None
    return lines if lines != text.rstrip("\n").split("\n") and len(lines) < 500 else None


def rename_locals(survey: Survey) -> Iterator[Change]:
    for definition in survey.definitions("rename_locals"):
        if definition.is_function and (names := _renamable(definition)):
            module = definition.module
            taken = set(re.findall(r"\w+", "\n".join(module.lines)))
            fresh = (name for number in count(1) if (name := f"v{number}") not in taken)
            renamed = dict(zip(names, fresh, strict=False))
            spans: Spans = defaultdict(list)
            for node in _inner_nodes(definition):
                if isinstance(node, ast.Name) and node.id in renamed:
                    spans[node.lineno].append((*module.columns(node), renamed[node.id]))
            lines = (
                replace_columns(line, spans[number])
                for number, line in enumerate(definition.lines, start=definition.start)
            )
            pairs = ", ".join(f"{old} to {new}" for old, new in list(renamed.items())[:3])
            yield Change(
                f"Renamed {len(names)} locals of {definition.label} ({pairs})",
                (replace_lines(module.path, definition.start, definition.end, lines),),
            )


def _inner_nodes(definition: Definition) -> Iterator[ast.AST]:
    """Defaults and decorators belong to the scope outside."""
    return (node for statement in definition.body for node in ast.walk(statement))


def _renamable(definition: Definition) -> list[str]:
    """Names that the function assigns, and that are bound or spelt out in no other way."""
    pinned = {node.arg for node in ast.walk(definition.node) if isinstance(node, ast.arg)}
    for node in _inner_nodes(definition):
        if getattr(node, "id", None) in _REFLECTIVE or getattr(node, "attr", None) in _REFLECTIVE:
            return []
        match node:
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                pinned.update(names)
            case ast.alias(name=name, asname=asname):
                pinned.add(asname or name.partition(".")[0])
            case ast.ClassDef() | ast.JoinedStr():
                pinned.update(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
            case ast.Constant(value=str(text)):
                pinned.update(re.findall(r"\w+", text))
        pinned.update(str(getattr(node, field, "")) for field in ("name", "rest"))
    assigned = (name for statement in definition.body for name in _assigned(statement))
    return [name for name in dict.fromkeys(assigned) if name not in pinned and name != "_"]


def _assigned(node: ast.AST) -> Iterator[str]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, _SCOPES):
            pending += reversed(list(ast.iter_child_nodes(node)))
