"""Python files and notebooks as syntax trees, with the line numbers of their text."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from rubric_assets.trust.variants.notebooks import code_cells, is_notebook

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, eq=False)
class Module:
    path: str
    lines: list[str]
    """Of a notebook, all but the Python in it is blank."""
    tree: ast.Module

    @property
    def name(self) -> str:
        """The last part of the name that imports it."""
        path = PurePosixPath(self.path)
        return path.parent.name if path.stem == "__init__" else path.stem

    @cached_property
    def definitions(self) -> list["Definition"]:
        """Functions and classes at the top level, and the methods of those classes."""
        found = []
        for node in self.tree.body:
            if isinstance(node, Function | ast.ClassDef):
                found.append(outer := Definition(self, node))
            if isinstance(node, ast.ClassDef):
                found += [Definition(self, n, outer) for n in node.body if isinstance(n, Function)]
        return found

    @cached_property
    def imported_names(self) -> set[str]:
        """Every part of every name that it imports."""
        dotted = [
            name
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Import | ast.ImportFrom)
            for name in (getattr(node, "module", None) or "", *(a.name for a in node.names))
        ]
        return {part for name in dotted for part in name.split(".")}

    @cached_property
    def import_bindings(self) -> set[str]:
        """The names under which its code uses what it imports."""
        aliases = (node for node in ast.walk(self.tree) if isinstance(node, ast.alias))
        return {alias.asname or alias.name.partition(".")[0] for alias in aliases}

    def columns(self, node: ast.expr) -> tuple[int, int]:
        """In characters, for a node on one line. The parser counts bytes."""
        line = self.lines[node.lineno - 1].encode()
        start, end = line[: node.col_offset], line[: node.end_col_offset]
        return len(start.decode(errors="ignore")), len(end.decode(errors="ignore"))


@dataclass(frozen=True, eq=False)
class Definition:
    module: Module
    node: Function | ast.ClassDef
    owner: "Definition | None" = None

    @property
    def name(self) -> str:
        return f"{self.owner.name}.{self.node.name}" if self.owner else self.node.name

    @property
    def label(self) -> str:
        return f"{self.name} in {self.module.path}"

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, Function)

    @property
    def start(self) -> int:
        return first_line(self.node)

    @property
    def end(self) -> int:
        return self.node.end_lineno or self.node.lineno

    @property
    def lines(self) -> list[str]:
        return self.module.lines[self.start - 1 : self.end]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def body(self) -> list[ast.stmt]:
        """Without the docstring."""
        return self.node.body[ast.get_docstring(self.node, clean=False) is not None :]

    @property
    def is_stub(self) -> bool:
        return all(
            isinstance(statement, ast.Pass | ast.Raise)
            or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
            for statement in self.body
        )


def first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def parse(source: str) -> ast.Module | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def read_module(path: str, text: str) -> Module | None:
    """None for another language, and for Python that does not parse."""
    if is_notebook(path):
        lines = _python_of_notebook(text)
    elif path.lower().endswith(".py"):
        lines = text.split("\n")
    else:
        return None
    tree = parse("\n".join(lines))
    return Module(path, lines, tree) if tree else None


def _python_of_notebook(text: str) -> list[str]:
    shown = text.split("\n")
    lines = [""] * len(shown)
    for cell in code_cells(shown):
        written = shown[cell]
        plain = ["" if line.startswith(("%", "!")) else line for line in written]
        if not "".join(written[:1]).startswith("%%"):
            parsing = (source for source in (written, plain) if parse("\n".join(source)))
            lines[cell] = next(parsing, lines[cell])
    return lines


def names_used(node: ast.AST) -> Iterator[str]:
    """The names that code may reach, also through a string such as "models.Encoder"."""
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Load):
            yield inner.id
        elif isinstance(inner, ast.Attribute) and isinstance(inner.ctx, ast.Load):
            yield inner.attr
        elif isinstance(inner, ast.alias) and inner.asname:
            yield inner.name
        elif isinstance(inner, ast.Constant) and isinstance(inner.value, str):
            parts = inner.value.replace(":", ".").split(".")
            yield from parts if all(part.isidentifier() for part in parts) else ()
