"""What is known of a repository before it is changed, and how much each part matters."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import PurePosixPath
from typing import TypeVar

from rapidfuzz import fuzz

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.files import digest
from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.judging.evidence.words import plain_words, terms
from rubric_assets.trust.variants.liveness import Reach, is_script, own_paths
from rubric_assets.trust.variants.python import Definition, Module, read_module

Target = TypeVar("Target")

_NOT_THE_PAPERS_OWN = re.compile(r"related|prior work|acknowledg|impact", re.IGNORECASE)
_PLUMBING = re.compile(
    r"(?<![a-z])(main|args?|parser?|seed|logger|logging|print|save|plot|render|visuali[sz]e|timer"
    r"|checkpoint|wandb|repr|str|len|close|device|utils?|monitor|write|config)(?![a-z])"
)
_SOURCE = re.compile(r"\.(py|r|jl|m|c|cc|cpp|cu|rs|go|java|scala|js|ts|lua|f90|stan)$", re.I)
_CODE_SPAN = re.compile(r"`+([^`]+)`+")
_LIKE_ITS_NAMESAKE = 60
_LIKE_ANY = 92
_FOCUSED_CHARS = 3000


class Survey:
    """Without a paper, the README stands in for it."""

    def __init__(self, repository: Repository, paper: Paper | None, seed: int) -> None:
        self.repository = repository
        # Of a file that was cut for its length, the text is not the file.
        cut = {entry.path for entry in repository.skipped}
        self.files = {path: text for path, text in repository.files.items() if path not in cut}
        self.paper = paper
        self._seed = seed
        self.readme = "\n".join(self.files[path] for path in self.readme_paths)
        self.own = own_paths(self.files, paper.title if paper else "")
        parsed = (read_module(path, text) for path, text in self.files.items())
        self.modules = {module.path: module for module in parsed if module}
        own_modules = [self.modules[path] for path in self.own if path in self.modules]
        self.imported = {name for module in own_modules for name in module.imported_names}
        self.scripts = [module for module in own_modules if is_script(module, self.imported)]
        shown = set(re.findall(r"\w+", " ".join(_CODE_SPAN.findall(self.readme))))
        self.reach = Reach(own_modules, self.scripts, shown)

    @cached_property
    def readme_paths(self) -> list[str]:
        return [path for path in self.files if re.fullmatch(r"readme[^/]*", path, re.IGNORECASE)]

    @cached_property
    def description(self) -> str:
        if not self.paper:
            return self.readme
        own = [s for s in self.paper.sections if not _NOT_THE_PAPERS_OWN.search(s.heading)]
        parts = (f"{section.heading}\n{section.text}" for section in own)
        return "\n\n".join([self.paper.title, *parts, self.paper.addendum])

    @cached_property
    def unparsed_sources(self) -> list[str]:
        """Other languages, and Python that never parsed: these change only by line or whole."""
        paths = [path for path in self.own if _SOURCE.search(path) and path not in self.modules]
        return [path for path in paths if self.files[path].strip()]

    @cached_property
    def code(self) -> dict[str, str]:
        """All code and configuration, whoever wrote it."""
        return {p: text for p, text in self.files.items() if kind_of(p) in ("code", "config")}

    @cached_property
    def _scores(self) -> dict[Definition, float]:
        return {
            definition: self.relevance(definition.name, definition.text)
            for definition in self.reach.definitions
            if not definition.is_stub
        }

    def definitions(self, kind: str) -> list[Definition]:
        """Those that can be reached and that the paper speaks of, in this kind's order."""
        labels = {d: (d.label, score) for d, score in self._scores.items() if score > 0}
        # Each further pick from one file counts for less, which spreads the changes.
        picks: Counter[Module] = Counter()
        for definition in self.ordered(kind, labels, labels.__getitem__):
            label, score = labels[definition]
            labels[definition] = label, score / math.sqrt(1 + picks[definition.module] / 2)
            picks[definition.module] += 1
        return self.ordered(kind, labels, labels.__getitem__)

    def paths(self, kind: str, paths: Iterable[str]) -> list[str]:
        def rate(path: str) -> tuple[str, float]:
            name = str(PurePosixPath(path).with_suffix(""))
            return path, self.relevance(name, self.files[path], unnamed=0.1)

        return self.ordered(kind, paths, rate)

    def ordered(
        self, kind: str, targets: Iterable[Target], rate: Callable[[Target], tuple[str, float]]
    ) -> list[Target]:
        """Most relevant first, shaken by the seed. `rate` gives a label and a relevance."""

        def key(target: Target) -> tuple[float, str]:
            label, score = rate(target)
            luck = int(digest(self._seed, kind, label)[:8], 16) / 16**8
            return -round(score * (0.4 + luck), 6), label

        return sorted(targets, key=key)

    def relevance(self, name: str, text: str, unnamed: float = 0) -> float:
        """How much of the paper's vocabulary a piece of code has, in its name above all."""
        name_terms = set(terms(name))
        named = math.fsum(map(self._weight, name_terms)) / max(len(name_terms), 1)
        body_terms = name_terms | set(terms(text))
        described = math.fsum(map(self._weight, body_terms)) / math.sqrt(len(body_terms) + 10)
        plumbing = _PLUMBING.search(" ".join(plain_words(name)) + f" {name.lower()}")
        # A focused change is a sharper test, and fewer criteria need judging again.
        focus = 1 / (1 + len(text) / _FOCUSED_CHARS)
        return math.sqrt(max(named, unnamed)) * described * focus * (0.2 if plumbing else 1)

    def _weight(self, term: str) -> float:
        if not term[0].isalpha() or len(term) == 1:
            return 0
        return math.log1p(self._counts[term]) + (0 if self.paper else 0.5)

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(terms(self.description))

    def copies(self, definition: Definition) -> list[Definition]:
        """It, then all that would still do its job, wherever they lie."""

        def is_copy(other: Definition) -> bool:
            limit = _LIKE_ITS_NAMESAKE if other.name == definition.name else _LIKE_ANY
            return other is not definition and bool(
                fuzz.ratio(definition.text, other.text, score_cutoff=limit)
            )

        alike = (
            other
            for module in self.modules.values()
            for other in module.definitions
            if other.is_function == definition.is_function
            and bool(other.owner) == bool(definition.owner)
        )
        return [definition, *filter(is_copy, alike)]

    def file_copies(self, path: str) -> list[str]:
        """It, then the same code elsewhere, such as a script's twin notebook."""
        stem, text = PurePosixPath(path).stem, self._source(path)

        def is_copy(other: str) -> bool:
            limit = _LIKE_ITS_NAMESAKE if PurePosixPath(other).stem == stem else 99
            return other != path and bool(fuzz.ratio(text, self._source(other), score_cutoff=limit))

        return [path, *filter(is_copy, self.code)]

    def _source(self, path: str) -> str:
        module: Module | None = self.modules.get(path)
        return "\n".join(filter(None, module.lines)) if module else self.files[path]
