"""Where each file stands in its repository: its folders, its depth, and what it imports."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

import numpy as np

from rubric_assets.judging.evidence.bm25 import Scores, WordIndex
from rubric_assets.judging.evidence.index import Index, closeness
from rubric_assets.judging.evidence.kinds import kind_of

IMPORT = re.compile(
    r"^[ \t]*(?:from|import|\#include|include|source|using|use|require)\b.{1,200}", re.MULTILINE
)
_NAMESAKES_COMPARED = 50


class Layout:
    def __init__(self, index: Index) -> None:
        folders: dict[PurePosixPath, int] = {}
        within = [
            (file, folders.setdefault(folder, len(folders)))
            for file, path in enumerate(index.paths)
            for folder in PurePosixPath(path).parents[:-1]
        ]
        self._members, self._folders = np.array(within, dtype=int).reshape(-1, 2).T
        self._folder_words = WordIndex(
            [dict.fromkeys(index.words.terms(f.name), 1) for f in folders]
        )
        self._importers, self._imported = np.array([*_imports(index)], dtype=int).reshape(-1, 2).T
        depths = np.log1p([path.count("/") for path in index.paths])
        self.shallowness = depths.max(initial=0) - depths
        """A project's own scripts lie near the top, and the libraries that it copied lie deep."""

    def folder_scores(self, words: Mapping[str, float]) -> Scores:
        """A folder's name counts as rare however many files it holds."""
        scores = self._folder_words.scores(words)[self._folders]
        return np.bincount(self._members, scores, len(self.shallowness)).astype(np.float32)

    def best_imported(self, scores: Scores) -> Scores:
        """A script that puts a match to use is evidence too."""
        best = np.zeros_like(scores)
        np.maximum.at(best, self._importers, scores[self._imported])
        return best


def _imports(index: Index) -> Iterator[tuple[int, int]]:
    code = {
        file: path
        for file, path in enumerate(index.paths)
        if kind_of(path) == "code" and not path.endswith("__init__.py")
    }
    modules: dict[str, list[int]] = defaultdict(list)
    for file, path in code.items():
        modules[PurePosixPath(path).stem].append(file)
    for file, path in code.items():
        names = set(re.findall(r"\w+", " ".join(IMPORT.findall(index.repository.files[path]))))
        for name in names & modules.keys():
            namesakes = modules[name][:_NAMESAKES_COMPARED]
            imported = max(namesakes, key=lambda other: closeness(path, code[other]))
            if imported != file:
                yield file, imported
