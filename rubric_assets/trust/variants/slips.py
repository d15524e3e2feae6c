"""Harm of the size that real code shows against its paper: a sign, an order, a term, a mask."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from rubric_assets.trust.variants.edits import Change, Edit, replace_columns, replace_lines
from rubric_assets.trust.variants.python import Definition, Module
from rubric_assets.trust.variants.survey import Survey

_PRODUCT = ast.Mult | ast.Div | ast.Pow | ast.MatMult
_TEXT_OR_LIST = ast.JoinedStr | ast.List | ast.ListComp | ast.Tuple
_BOOKKEEPING = re.compile(
    r"range|len|int|round|print|format|view|reshape|zeros|ones|empty|arange|time|Path|join"
)
_COUNTER = re.compile(r"(^|_)(idx|index|time|seed|path|dir|size|dim|start|end|eps|epsilon)(_|$)")
_NOISE = re.compile(r"randn(_like)?|(standard_)?normal|gauss")
_MASK = re.compile(r"mask", re.IGNORECASE)
_LIMITING = re.compile(r"masked_fill|clamp(_min|_max)?|clip")
_FILE_PATH = re.compile(r"Path|cwd|parent|(.*_)?(dir|directory|path|folder|root|file|name)", re.I)
_LONGEST_LINE = 300


@dataclass(frozen=True)
class _Slip:
    line: int
    after: tuple[str, ...]
    """Replaces as many lines, from `line` on."""


def flip_sign(survey: Survey) -> Iterator[Change]:
    return _changes(survey, "flip_sign", "Flipped a sign", partial(_in_formulas, _flipped))


def drop_term(survey: Survey) -> Iterator[Change]:
    return _changes(survey, "drop_term", "Dropped a term", partial(_in_formulas, _without_term))


def drop_mask(survey: Survey) -> Iterator[Change]:
    def slips(function: Definition) -> Iterator[_Slip]:
        return _in_formulas(partial(_unmasked, function.module.import_bindings), function)

    return _changes(survey, "drop_mask", "Dropped a mask or a clip", slips)


def swap_order(survey: Survey) -> Iterator[Change]:
    def slips(function: Definition) -> Iterator[_Slip]:
        yield from _swapped_steps(function)
        yield from _in_formulas(_swapped_operands, function)

    return _changes(survey, "swap_order", "Swapped an order", slips)


def _changes(
    survey: Survey, kind: str, verb: str, slips: Callable[[Definition], Iterator[_Slip]]
) -> Iterator[Change]:
    """One for each function, on the line that has most of the paper's words."""

    def rate(slip: _Slip) -> tuple[str, float]:
        text = "\n".join(slip.after)
        return text, survey.relevance(text, text, unnamed=0.1)

    for function in survey.definitions(kind):
        if function.is_function and (found := survey.ordered(kind, slips(function), rate)):
            slip = found[0]
            before = function.module.lines[slip.line - 1 :][: len(slip.after)]
            edits = [
                edit
                for copy in survey.copies(function)
                for edit in _wherever(copy, before, slip.after)
            ]
            old, new = ("; ".join(map(str.strip, lines)) for lines in (before, slip.after))
            yield Change(f"{verb} in {function.label}: `{old}` became `{new}`", tuple(edits))


def _wherever(function: Definition, before: list[str], after: tuple[str, ...]) -> Iterator[Edit]:
    lines = function.lines
    for offset in range(len(lines)):
        if lines[offset : offset + len(before)] == before:
            start = function.start + offset
            yield replace_lines(function.module.path, start, start + len(before) - 1, after)


def _in_formulas(
    rewrite: Callable[[ast.expr], ast.expr | None], function: Definition
) -> Iterator[_Slip]:
    for statement in ast.walk(function.node):
        for node, parent in _formula_parts(statement):
            is_short = len(function.module.lines[node.lineno - 1]) <= _LONGEST_LINE
            if node.lineno == node.end_lineno and is_short and (new := rewrite(node)):
                yield _Slip(node.lineno, (_rewritten(function.module, node, new, parent),))


def _rewritten(module: Module, node: ast.expr, new: ast.expr, parent: ast.AST) -> str:
    line, (start, end) = module.lines[node.lineno - 1], module.columns(node)
    is_compound = isinstance(new, ast.BinOp | ast.UnaryOp | ast.IfExp | ast.Compare | ast.BoolOp)
    binds_less = is_compound and not _keeps_its_rank(node, new)
    is_operand = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript)
    text = f"({ast.unparse(new)})" if binds_less and is_operand else ast.unparse(new)
    follows_keyword = line[:start][-1:].isalpha()
    return replace_columns(line, [(start, end, " " * follows_keyword + text)])


def _keeps_its_rank(node: ast.expr, new: ast.expr) -> bool:
    """Both are sums, or both products, so the brackets that the line has will do."""
    ranks = {isinstance(e.op, _PRODUCT) if isinstance(e, ast.BinOp) else None for e in (node, new)}
    return len(ranks) == 1 and None not in ranks


def _formula_parts(statement: ast.AST) -> Iterator[tuple[ast.expr, ast.AST]]:
    """What a statement computes, each with its parent; not indices, shapes or messages."""
    if isinstance(statement, ast.Assign):
        if any(_COUNTER.search(_name(target)) for target in statement.targets):
            return
    elif not isinstance(statement, ast.AugAssign | ast.Return):
        return
    waiting: list[tuple[ast.AST | None, ast.AST]] = [(statement.value, statement)]
    while waiting:
        node, parent = waiting.pop()
        is_bookkeeping = isinstance(node, ast.Call) and _BOOKKEEPING.fullmatch(_name(node.func))
        if isinstance(node, ast.expr) and not is_bookkeeping:
            yield node, parent
            if isinstance(node, ast.Subscript):
                waiting.append((node.value, node))
            elif not isinstance(node, ast.JoinedStr | ast.Compare):
                waiting += [(child, node) for child in ast.iter_child_nodes(node)]


def _name(node: ast.AST) -> str:
    if isinstance(node, ast.Subscript):
        return _name(node.value)
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _is_quantity(node: ast.expr) -> bool:
    """Not a constant, which is mostly an offset or an epsilon, and not text or a list."""
    if isinstance(node, ast.BinOp):
        sides = (node.left, node.right)
        return any(map(_is_quantity, sides)) and not any(map(_is_text_or_list, sides))
    is_constant = isinstance(node, ast.Constant)
    return not (is_constant or _is_text_or_list(node) or _COUNTER.search(_name(node)))


def _is_text_or_list(node: ast.expr) -> bool:
    return isinstance(node, _TEXT_OR_LIST) or isinstance(getattr(node, "value", None), str)


def _sum_of_products(node: ast.expr) -> ast.BinOp | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        sides = (node.left, node.right)
        has_product = any(isinstance(s, ast.BinOp) and isinstance(s.op, _PRODUCT) for s in sides)
        if has_product and all(map(_is_quantity, sides)):
            return node
    return None


def _flipped(node: ast.expr) -> ast.expr | None:
    if any(_NOISE.fullmatch(_name(part)) for part in ast.walk(node)):
        return None  # Symmetric noise is the same under either sign.
    if total := _sum_of_products(node):
        other = ast.Sub() if isinstance(total.op, ast.Add) else ast.Add()
        return ast.BinOp(total.left, other, total.right)
    match node:
        case ast.UnaryOp(ast.USub(), operand) if _is_quantity(operand):
            return operand
    return None


def _without_term(node: ast.expr) -> ast.expr | None:
    total = _sum_of_products(node)
    return total.left if total else None


def _unmasked(libraries: set[str], node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        for kept, mask in ((node.left, node.right), (node.right, node.left)):
            if _MASK.search(_name(mask)) and _is_quantity(kept):
                return kept
    match node:
        case ast.Call(ast.Attribute(ast.Name("self"))):
            return None
        case ast.Call(ast.Attribute(_, "clip"), [_], []):
            return None  # With no bounds, it is the model of that name.
        case ast.Call(ast.Attribute(owner, name), arguments) if _LIMITING.fullmatch(name):
            is_library = ast.unparse(owner).partition(".")[0] in libraries
            is_function = is_library and not any(isinstance(n, ast.Call) for n in ast.walk(owner))
            return next(iter(arguments), None) if is_function else owner
    return None


def _swapped_operands(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.MatMult):
        differ = ast.dump(node.left) != ast.dump(node.right)
        is_path = any(_FILE_PATH.fullmatch(_name(part)) for part in ast.walk(node))
        if differ and not is_path and _is_quantity(node.left) and _is_quantity(node.right):
            return ast.BinOp(node.right, node.op, node.left)
    return None


def _swapped_steps(function: Definition) -> Iterator[_Slip]:
    """Two lines in a row that each pass one value through another function."""
    lines = function.module.lines
    for block in ast.walk(function.node):
        body = getattr(block, "body", None)
        for first, second in pairwise(body if isinstance(body, list) else ()):
            steps = _step(first), _step(second)
            if steps[0] and steps[0] == steps[1] and second.lineno == first.lineno + 1:
                swapped = lines[first.lineno], lines[first.lineno - 1]
                if swapped[0] != swapped[1]:
                    yield _Slip(first.lineno, swapped)


def _step(statement: ast.stmt) -> str | None:
    """The `x` of a line `x = f(x, ...)`."""
    match statement:
        case ast.Assign([ast.Name(target)], ast.Call(_, [ast.Name(source), *_])):
            if target == source and statement.lineno == statement.end_lineno:
                return target
    return None
