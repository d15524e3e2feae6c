"""Named numbers in code, configuration files and command lines."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rubric_assets.trust.variants.python import Definition, Function, Module

_LITERAL = r"(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_IN_TEXT = re.compile(
    rf"""(?:--(?P<flag>[A-Za-z][\w-]*)[ =]|(?P<key>[A-Za-z_]\w*)["']?[ \t]*(?:=|:|<-)[ \t]*)
    (?P<literal>{_LITERAL})(?=[Lf]?[ \t]*(?:$|[,;)}}\#\\%]|//)|[ \t]+[-\w])""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"\s*(#|//|%|;|\*|/\*)")


@dataclass(frozen=True)
class Hyperparameter:
    name: str
    literal: str
    path: str
    line: int
    column: int

    @property
    def value(self) -> float:
        return float(self.literal.replace("_", ""))


def settings_in_text(path: str, text: str) -> Iterator[Hyperparameter]:
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) < 2000 and not _COMMENT.match(line):
            for found in _IN_TEXT.finditer(line.partition(" #")[0]):
                name = found["flag"] or found["key"]
                yield Hyperparameter(name, found["literal"], path, number, found.start("literal"))


def settings_in(module: Module, nodes: Sequence[ast.AST]) -> Iterator[Hyperparameter]:
    for node in nodes:
        for name, value in _named_values(node):
            if isinstance(value, ast.Constant) and type(value.value) in (int, float):
                start, end = module.columns(value)
                literal = module.lines[value.lineno - 1][start:end]
                if re.fullmatch(_LITERAL, literal):
                    yield Hyperparameter(
                        name.lstrip("-"), literal, module.path, value.lineno, start
                    )


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.expr | None]]:
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            yield from zip(map(_name, targets), values, strict=False)
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
            yield _name(target), value
        case ast.Dict(keys=keys, values=values):
            yield from zip(map(_name, keys), values, strict=True)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield from ((name, default) for name, _, default in _defaults(node))
        case ast.Call(args=arguments, keywords=keywords):
            labels = [_name(a) for a in arguments if isinstance(a, ast.Constant)]
            option = max(labels, key=len, default="")
            for keyword in keywords:
                yield option if keyword.arg == "default" else keyword.arg or "", keyword.value
            if _name(node.func).startswith("DEFINE_") and len(arguments) > 1:
                yield _name(arguments[0]), arguments[1]


def _name(node: ast.expr | None) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
            return name
        case ast.Subscript(slice=ast.Constant(value=str(name))):
            return name
    return ""


def _defaults(function: Function) -> Iterator[tuple[str, float, ast.expr | None]]:
    """Each parameter's name, its position in a call, and its default."""
    signature = function.args
    names = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    bound = names[:1] in (["self"], ["cls"])
    for position, default in enumerate(signature.defaults, len(names) - len(signature.defaults)):
        yield names[position], position - bound, default
    for parameter, optional in zip(signature.kwonlyargs, signature.kw_defaults, strict=True):
        yield parameter.arg, float("inf"), optional


def settings_in_effect(
    modules: Sequence[Module], definitions: Sequence[Definition]
) -> Iterator[Hyperparameter]:
    """Those in code that runs, without the defaults that every caller overrides."""
    running = [(module, _outside_definitions(module.tree)) for module in modules]
    running += [(d.module, _outside_definitions(d.node)) for d in definitions]
    calls: dict[str, list[ast.Call]] = defaultdict(list)
    for _, nodes in running:
        for node in nodes:
            if isinstance(node, ast.Call):
                calls[_name(node.func)].append(node)
    for module, nodes in running:
        yield from settings_in(module, nodes)
    for definition in definitions:
        if isinstance(node := definition.node, Function):
            callee = (
                definition.owner if definition.owner and node.name == "__init__" else definition
            )
            callers = calls[callee.node.name]
            used = {
                name
                for name, position, _ in _defaults(node)
                if not callers or not all(_passes(call, name, position) for call in callers)
            }
            yield from (s for s in settings_in(definition.module, [node]) if s.name in used)


def _outside_definitions(node: ast.AST) -> list[ast.AST]:
    return [
        inner
        for child in ast.iter_child_nodes(node)
        if isinstance(node, Function) or not isinstance(child, Function | ast.ClassDef)
        for inner in ast.walk(child)
    ]


def _passes(call: ast.Call, name: str, position: float) -> bool:
    return position < len(call.args) or any(keyword.arg == name for keyword in call.keywords)
