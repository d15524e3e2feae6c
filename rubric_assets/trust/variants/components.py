"""Harm to code: remove a component, hollow out a function, drop an experiment or baseline."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import PurePosixPath

from rubric_assets.judging.evidence.words import plain_words
from rubric_assets.trust.variants.edits import Change, Edit, replace_lines
from rubric_assets.trust.variants.python import Definition, first_line
from rubric_assets.trust.variants.survey import Survey

_EXPERIMENT = re.compile(r"\b(baseline|ablation|experiment|benchmark|sweep|comparison)s?\b")
_RUNS = re.compile(r"\b(run|train|eval|exp|main|reproduce|example|compare|fig|table|simulat)")
_CHORE = re.compile(r"\b((down)?load|install|setup|convert|clean|utils?|api|demo|checkpoint)\b")


def remove_component(survey: Survey) -> Iterator[Change]:
    for definition in survey.definitions("remove_component"):
        if not definition.owner and not _is_experiment(definition):
            yield _removal("Removed", survey.copies(definition))
    sources = [path for path in survey.unparsed_sources if not _names_a_run(path)]
    for path in survey.paths("remove_component", sources):
        if survey.relevance(PurePosixPath(path).stem, survey.files[path]) > 0:
            yield _deletion("Removed", survey.file_copies(path))


def hollow_function(survey: Survey) -> Iterator[Change]:
    for definition in survey.definitions("hollow_function"):
        if definition.is_function:
            copies = [copy for copy in survey.copies(definition) if not copy.is_stub]
            edits = [edit for copy in copies if (edit := _hollowed(copy))]
            if len(edits) == len(copies):
                yield Change(f"Hollowed out {definition.label}{_and(copies)}", tuple(edits))


def drop_experiment(survey: Survey) -> Iterator[Change]:
    """Code that calls itself a baseline or an experiment, in turn with whole scripts."""
    functions = (
        _removal("Dropped the experiment or baseline", survey.copies(definition))
        for definition in survey.definitions("drop_experiment")
        if not definition.owner and _is_experiment(definition)
    )
    paths = [module.path for module in survey.scripts if module.name not in survey.imported]
    paths += [
        module.path for module in survey.reach.modules if _EXPERIMENT.search(_words(module.name))
    ]
    paths += filter(_names_a_run, survey.unparsed_sources)
    scripts = (
        _deletion("Dropped the experiment or baseline", survey.file_copies(path))
        for path in survey.paths("drop_experiment", set(paths))
        if _is_experiment_file(survey, path)
    )
    return filter(None, chain.from_iterable(zip_longest(functions, scripts)))


def _words(text: str) -> str:
    return " ".join(plain_words(text))


def _is_experiment(definition: Definition) -> bool:
    summary = (ast.get_docstring(definition.node) or "").partition("\n")[0]
    name = _words(definition.name)
    return not _CHORE.search(name) and bool(
        _EXPERIMENT.search(name) or "baseline" in summary.lower()
    )


def _names_a_run(path: str) -> bool:
    words = _words(PurePosixPath(path).stem)
    return bool(_RUNS.search(words) or _EXPERIMENT.search(words))


def _is_experiment_file(survey: Survey, path: str) -> bool:
    stem = PurePosixPath(path).stem
    if stem == "__init__" or _CHORE.search(_words(stem)):
        return False
    return _names_a_run(path) or survey.relevance(stem, survey.files[path]) > 0


def _removal(verb: str, copies: Sequence[Definition]) -> Change:
    edits = (
        replace_lines(copy.module.path, _with_comments(copy, copy.start), copy.end)
        for copy in copies
    )
    return Change(f"{verb} {copies[0].label}{_and(copies)}", tuple(edits))


def _deletion(verb: str, copies: Sequence[str]) -> Change:
    return Change(f"{verb} {copies[0]}{_and(copies)}", tuple(Edit("delete", p) for p in copies))


def _hollowed(definition: Definition) -> Edit | None:
    first = definition.body[0]
    start = first_line(first)
    indent = definition.module.lines[start - 1][: first.col_offset]
    if indent.strip():
        return None  # The body shares a line with the signature or the docstring.
    start = _with_comments(definition, start)
    return replace_lines(definition.module.path, start, definition.end, [f"{indent}pass"])


def _with_comments(definition: Definition, start: int) -> int:
    """Comments just above code describe it, and would be evidence of what is gone."""
    lines = definition.module.lines
    while start > 1 and re.match(r"\s*#(?!!|.*(coding[:=]|[\"']{3}))", lines[start - 2]):
        start -= 1
    return start


def _and(copies: Sequence[object]) -> str:
    others = len(copies) - 1
    return f", and {others} {'copy' if others == 1 else 'copies'}" if others else ""
