"""Which code is the authors' own and can be reached. Damage to the rest would harm nothing."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePosixPath

from rubric_assets.judging.evidence.kinds import is_peripheral, kind_of
from rubric_assets.trust.variants.notebooks import is_notebook
from rubric_assets.trust.variants.python import Definition, Function, Module, names_used

_ASIDE = re.compile(
    r"(^|[/_. -])(old|unused|deprecated|legacy|backup|bak|archived?|scratch|tmp|copy)([/_. -]|$)"
    r"|(^|/)(test_[^/]*|[^/]*_test|setup|conftest)\.py$|(^|/)(docs?|build|\.[^/]*)/"
)
_COPYRIGHT = re.compile(r"copyright\b", re.IGNORECASE)
_LICENSE = re.compile(r"(licen[cs]e|copying)", re.IGNORECASE)
# Frameworks call these, so no call stands in the repository.
_HOOK = re.compile(r"__(init|call|getitem|iter|next)__|forward|call|setup|step|reset|\w+_step")


def own_paths(files: Mapping[str, str], title: str) -> list[str]:
    """Without tests, leftovers and other people's code."""
    paths = [p for p in files if not is_peripheral(p) and not _ASIDE.search(p.lower())]
    borrowed = tuple(
        f"{folder}/"
        for folder in _borrowed_folders(files, [path for path in paths if kind_of(path) == "code"])
        if PurePosixPath(folder).name.lower() not in {"src", *re.findall(r"\w+", title.lower())}
    )
    return [path for path in paths if not path.startswith(borrowed)]


def _borrowed_folders(files: Mapping[str, str], code: list[str]) -> list[str]:
    """Folders under a licence of their own, or the only one whose files claim a copyright."""
    licensed = {str(path.parent) for path in map(PurePosixPath, files) if _LICENSE.match(path.name)}
    folders = sorted(licensed - {"."})
    claimed = [path for path in code if _COPYRIGHT.search(files[path][:400])]
    tops = {path.partition("/")[0] for path in claimed}
    if len(tops) == 1 and len(claimed) > 1:
        (top,) = tops
        if 3 * len(claimed) >= sum(path.startswith(f"{top}/") for path in code):
            folders.append(top)
    size = sum(len(files[path]) for path in code)
    # With next to no code outside it, the folder is the project.
    return [
        folder
        for folder in folders
        if sum(len(files[p]) for p in code if p.startswith(f"{folder}/")) < 0.95 * size
    ]


def is_script(module: Module, imported: Collection[str]) -> bool:
    if is_notebook(module.path):
        return bool(module.tree.body)
    if any(_is_main_guard(statement) for statement in module.tree.body):
        return True
    acts = any(
        isinstance(statement, ast.For | ast.While | ast.With)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call))
        for statement in module.tree.body
    )
    return acts and module.name not in imported and not module.path.endswith("__init__.py")


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in names_used(statement.test)


class Reach:
    """What the scripts lead to, by name, and what the README shows."""

    def __init__(self, modules: Sequence[Module], scripts: Sequence[Module], shown: set[str]):
        self.modules = dict.fromkeys(scripts)
        self.definitions: dict[Definition, None] = {}
        self.names = set(shown)
        self._by_name: dict[str, list[Module]] = defaultdict(list)
        for module in modules:
            self._by_name[module.name].append(module)
        self._read: set[Module] = set()
        while self._grow():
            pass
        if all(definition.node.name == "main" for definition in self.definitions):
            # A library: its callers are elsewhere, so all that is public counts.
            self.modules = dict.fromkeys(modules)
            public = {d.node.name for module in modules for d in module.definitions}
            self.names |= {name for name in public if not name.startswith("_")}
            while self._grow():
                pass

    def _grow(self) -> bool:
        before = len(self.modules), len(self.definitions), len(self.names)
        imported = {name for module in self.modules for name in module.imported_names}
        for name in sorted((imported | self.names) & self._by_name.keys()):
            self.modules |= dict.fromkeys(self._by_name[name])
        for module in self.modules:
            if module not in self._read:
                self._read.add(module)
                self._use(module.tree)
            for definition in module.definitions:
                if definition not in self.definitions and self._is_reached(definition):
                    self.definitions[definition] = None
                    self._use(definition.node)
        return before != (len(self.modules), len(self.definitions), len(self.names))

    def _use(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(node, Function) or not isinstance(child, Function | ast.ClassDef):
                self.names.update(names_used(child))

    def _is_reached(self, definition: Definition) -> bool:
        name = definition.node.name
        if definition.owner:
            called = name in self.names or bool(_HOOK.fullmatch(name))
            return called and definition.owner in self.definitions
        decorators = definition.node.decorator_list
        return name in self.names or any(
            word.startswith(("register", "command")) for d in decorators for word in names_used(d)
        )
